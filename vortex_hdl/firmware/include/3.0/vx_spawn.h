/* What Vortex 3.0 adds for programs that call vx_spawn_threads. */
#pragma once
#include_next <vx_spawn.h>

/* The block's slot in its core; the warp's place in the block; and the block's warps. */
__VX_INLINE uint32_t get_local_group_id(void) { return __local_group_id; }
__VX_INLINE uint32_t get_sub_group_id(void) {
    return ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) / vx_num_threads();
}
__VX_INLINE uint32_t get_num_sub_groups(void) { return __warps_per_group; }
