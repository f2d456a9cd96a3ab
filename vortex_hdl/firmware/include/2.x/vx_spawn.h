/* Launching grids of thread blocks in Vortex's 2.x API. */
#pragma once
#include <vx_intrinsics.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef union {
    __extension__ struct {
        uint32_t x, y, z;
    };
    uint32_t m[3];
} dim3_t;

/* Even the sizes are per thread, since one core may begin its next launch while another is still busy. */
extern __thread dim3_t blockIdx, threadIdx, gridDim, blockDim;
/* The block's slot among those that its core holds at once, and the warps that it takes. */
extern __thread uint32_t __local_group_id, __warps_per_group;

typedef void (*vx_kernel_func_cb)(void *arg);
typedef void (*vx_serial_cb)(void *arg);

/* Where a block's part lies in global memory, when the other blocks of its core have filled the local one. */
void *__vx_spilled_local_mem(uint32_t size);

/* The block's part of local memory, if every block takes `size` bytes. */
__VX_INLINE void *__local_mem(uint32_t size) {
    uint32_t offset = __local_group_id * size;
    if (size > 0xFFFF || offset + size > __VX_READ_CSR(VX_CSR_LOCAL_MEM_SIZE))
        return __vx_spilled_local_mem(size);
    return (char *)csr_read(VX_CSR_LOCAL_MEM_BASE) + offset;
}

#ifndef __VX_SANITIZE
#define __syncthreads() vx_barrier(__local_group_id, __warps_per_group)
#else
#define __syncthreads() \
    __extension__({ __VX_NOTE(BARRIER, __LINE__); vx_barrier(__local_group_id, __warps_per_group); })

__VX_INLINE void *__vx_hinted_local_mem(uint32_t size) {
    const uintptr_t record[] = {size, __VX_LOCAL_STORAGE, (uintptr_t)"__local_mem()"};
    void *memory = __local_mem(size);
    __asm__ volatile(__VX_VARIABLE_HINT " zero, %0, %1" : "+r"(memory) : "r"(record) : "memory");
    return memory;
}
#define __local_mem(size) __vx_hinted_local_mem(size)
#endif

/* Every core calls this from main, and runs its share of the grid. Missing dimensions, and those of a null
   array, are 1. Returns 0 when this core's share is done, or prints an error and returns -1. */
int vx_spawn_threads(uint32_t dimension, const uint32_t *grid_dim, const uint32_t *block_dim,
                     vx_kernel_func_cb kernel_func, const void *arg);

/* Calls the callback for one active lane at a time, lowest first. */
void vx_serial(vx_serial_cb callback, const void *arg);

#ifdef __cplusplus
}
#endif
