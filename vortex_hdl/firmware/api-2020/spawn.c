#include <vx_intrinsics.h>
#include <vx_spawn.h>

#include "kernel/run_warps.h"

void vx_spawn_warps(int num_warps, int num_threads, func_t func_ptr, void *args) {
    if (num_warps < 1 || num_threads < 1)
        return;
    /* The hardware ignores warps and lanes that it lacks. */
    struct job job = {func_ptr, args, first_lanes(num_threads)};
    __vx_run_warps(num_warps, &job);
}
