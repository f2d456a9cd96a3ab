/* Where the tests put inputs and look for results, and a launch that is the same in the 2020 and 2.x APIs. */
#pragma once
#include <stdint.h>
#include <vx_intrinsics.h>
#include <vx_spawn.h>

#define INPUT ((void *)0x10000000)
#define OUTPUT ((void *)0x20000000)
#define NOINLINE __attribute__((noinline))

static inline int thread_count(void) { return vx_num_warps() * vx_num_threads(); }
static inline int thread_index(void) { return vx_warp_id() * vx_num_threads() + vx_thread_id(); }

/* Runs the kernel once on every thread of every core. */
static inline void on_every_thread(void (*kernel)(void *)) {
#ifdef __syncthreads
    uint32_t grid = vx_num_cores() * thread_count();
    vx_spawn_threads(1, &grid, 0, kernel, 0);
#else
    vx_spawn_warps(vx_num_warps(), vx_num_threads(), kernel, 0);
#endif
}
