/* A thread's place in the grid, barriers and fences. They are OpenCL's, under other names. */
#pragma once
#include "../vector_types.h"

namespace __vx {

__device__ __attribute__((const)) size_t local_id(unsigned) __asm__("_Z12get_local_idj");
__device__ __attribute__((const)) size_t group_id(unsigned) __asm__("_Z12get_group_idj");
__device__ __attribute__((const)) size_t local_size(unsigned) __asm__("_Z14get_local_sizej");
__device__ __attribute__((const)) size_t group_count(unsigned) __asm__("_Z14get_num_groupsj");
__device__ void barrier(unsigned fences) __asm__("_Z7barrierj");
__device__ void fence(unsigned fences) __asm__("_Z9mem_fencej");
enum { shared_fence = 1, global_fence = 2 };

/* A kernel reads only the coordinates that it names, which tells how many dimensions it has. */
#define __VX_COORDINATES(Type, function)                                                 \
    struct Type {                                                                        \
        static __VX_DEVICE unsigned __x() { return function(0); }                        \
        static __VX_DEVICE unsigned __y() { return function(1); }                        \
        static __VX_DEVICE unsigned __z() { return function(2); }                        \
        __declspec(property(get = __x)) unsigned x;                                      \
        __declspec(property(get = __y)) unsigned y;                                      \
        __declspec(property(get = __z)) unsigned z;                                      \
        __VX_DEVICE operator uint3() const { return make_uint3(__x(), __y(), __z()); }   \
        __VX_DEVICE operator dim3() const { return dim3(__x(), __y(), __z()); }          \
    };

__VX_COORDINATES(ThreadIndex, local_id)
__VX_COORDINATES(BlockIndex, group_id)
__VX_COORDINATES(BlockSize, local_size)
__VX_COORDINATES(GridSize, group_count)

__VX_DEVICE unsigned block_threads() { return BlockSize::__x() * BlockSize::__y() * BlockSize::__z(); }

}  // namespace __vx

extern const __device__ __vx::ThreadIndex threadIdx;
extern const __device__ __vx::BlockIndex blockIdx;
extern const __device__ __vx::BlockSize blockDim;
extern const __device__ __vx::GridSize gridDim;
static const int warpSize = 32;

__VX_DEVICE void __syncthreads() { __vx::barrier(__vx::shared_fence | __vx::global_fence); }
__VX_DEVICE void __threadfence_block() { __vx::fence(__vx::shared_fence); }
__VX_DEVICE void __threadfence() { __vx::fence(__vx::global_fence); }
__VX_DEVICE void __threadfence_system() { __vx::fence(__vx::global_fence); }

/* Any thread may have returned, so all clear the tally. */
#define __VX_TALLY(count)       \
    __shared__ int tally;       \
    __syncthreads();            \
    tally = 0;                  \
    __syncthreads();            \
    if (predicate) count;       \
    __syncthreads();            \
    return tally

__VX_DEVICE int __syncthreads_count(int predicate) {
    __VX_TALLY(__atomic_fetch_add(&tally, 1, __ATOMIC_RELAXED));
}
__VX_DEVICE int __syncthreads_or(int predicate) { __VX_TALLY(tally = 1); }
__VX_DEVICE int __syncthreads_and(int predicate) { return !__syncthreads_or(!predicate); }
