/* Kernels in Vortex 3.0's API: functions that a host launches on a grid, through vortex2.h.
 *
 * The hardware has no VX_CSR_CTA_ registers. The compiler turns each read of one into a call of
 * firmware/opencl/launch/vortex3.cl. */
#pragma once
#include <vx_intrinsics.h>

#ifndef __cplusplus
#error "vx_spawn2.h is for C++; name the file .cpp"
#endif

/* A kernel takes a pointer to the launch's arguments. The host knows kernel_main as "main". */
#define __kernel extern "C" __attribute__((annotate("vortex.kernel"), used))

template <int first_csr> struct __vx_triple {
    static __attribute__((always_inline, nodebug)) uint32_t __x() { return csr_read_nv(first_csr); }
    static __attribute__((always_inline, nodebug)) uint32_t __y() { return csr_read_nv(first_csr + 1); }
    static __attribute__((always_inline, nodebug)) uint32_t __z() { return csr_read_nv(first_csr + 2); }
    __declspec(property(get = __x)) uint32_t x;
    __declspec(property(get = __y)) uint32_t y;
    __declspec(property(get = __z)) uint32_t z;
};

static constexpr __vx_triple<VX_CSR_CTA_THREAD_ID_X> threadIdx{};
static constexpr __vx_triple<VX_CSR_CTA_BLOCK_ID_X> blockIdx{};
static constexpr __vx_triple<VX_CSR_CTA_BLOCK_DIM_X> blockDim{};
static constexpr __vx_triple<VX_CSR_CTA_GRID_DIM_X> gridDim{};

/* The block's slot in its core; the warp's place in the block; and the block's warps. */
__VX_INLINE uint32_t get_local_group_id() { return csr_read_nv(VX_CSR_CTA_ID); }
__VX_INLINE uint32_t get_sub_group_id() { return csr_read_nv(VX_CSR_CTA_RANK); }
__VX_INLINE uint32_t get_num_sub_groups() { return csr_read_nv(VX_CSR_CTA_SIZE); }

/* Each block is a cluster of its own. */
__VX_INLINE uint32_t get_cluster_size() { return 1; }
__VX_INLINE uint32_t get_cluster_rank() { return 0; }

/* The block's local memory, which has the `lmem_size` of the launch. */
__VX_INLINE void *__local_mem() { return (void *)csr_read_nv(VX_CSR_CTA_LMEM_ADDR); }

extern "C" void __block_barrier();
#define __syncthreads() __block_barrier()
