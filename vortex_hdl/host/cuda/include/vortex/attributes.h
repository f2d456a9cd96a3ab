/* CUDA's keywords. To a host compiler most of them mean nothing. */
#pragma once

#ifdef __CUDA__
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#ifdef __VX_PLAIN_KERNELS
/* Clang answers a convention that no target has with the usual one. See compiler/cuda/plain_kernels.py. */
#define __global__ __attribute__((global, m68k_rtd, section("vortex_kernel")))
#else
#define __global__ __attribute__((global))
#endif
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
/* The section tells the compiler's later steps and the runtime library which variables these are. */
#define __managed__ __attribute__((device, section("vortex_managed")))
#else
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __managed__
#endif

#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...)
#define __grid_constant__

/* With no line of their own, the headers' functions are charged to the line that calls them. */
#ifdef __clang__
#define __VX_INLINE __inline__ __attribute__((always_inline, nodebug))
#else
#define __VX_INLINE __inline__
#endif
#define __VX_DEVICE __device__ __VX_INLINE
#define __VX_BOTH __host__ __device__ __VX_INLINE
#define __VX_ABSENT(feature) __attribute__((unavailable("this GPU has no " feature)))
