/* The launch functions of Vortex's 2019 API. A program brings their definitions, Vortex's vx_api.c. */
#pragma once
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void (*func_t)(void *);

struct context_t {
    uint32_t num_groups[3], global_offset[3], local_size[3];
    uint8_t *printf_buffer;
    uint32_t *printf_buffer_position;
    uint32_t printf_buffer_capacity, work_dim;
};

typedef void (*vx_pocl_workgroup_func)(uint8_t *args, uint8_t *context, uint32_t group_x, uint32_t group_y,
                                       uint32_t group_z);

/* Neither waits for the other warps. vx_wspawn(1, 0) does. */
void vx_spawnWarps(unsigned numWarps, unsigned numThreads, func_t func_ptr, void *args);
void pocl_spawn(struct context_t *ctx, const void *pfn, void *arguments);

#ifdef __cplusplus
}
#endif
