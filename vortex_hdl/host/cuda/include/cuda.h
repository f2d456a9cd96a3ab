/* Many programs include this and use the runtime alone. Of the driver's own functions, only a few queries are
 * here. */
#pragma once
#include <stdint.h>
#include <stdlib.h>

#include "cuda_runtime.h"

#define CUDA_VERSION CUDART_VERSION

/* The codes are the runtime's. */
typedef enum { CUDA_SUCCESS, CUDA_ERROR_UNKNOWN = cudaErrorUnknown } CUresult;
typedef int CUdevice;

static __inline__ CUresult cuInit(unsigned flags) { return (CUresult)cudaSetDeviceFlags(flags); }
static __inline__ CUresult cuDeviceGetCount(int *count) { return (CUresult)cudaGetDeviceCount(count); }
static __inline__ CUresult cuDeviceGet(CUdevice *device, int index) {
    return (CUresult)cudaSetDevice(*device = index);
}
static __inline__ CUresult cuMemGetInfo(size_t *available, size_t *total) {
    return (CUresult)cudaMemGetInfo(available, total);
}
