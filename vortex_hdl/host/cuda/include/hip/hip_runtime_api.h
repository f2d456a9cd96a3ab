/* HIP is CUDA under other names. Most differ only in their prefix, and names.h is generated with those. */
#pragma once
#include "../cuda_runtime_api.h"
#include "names.h"

/* The platform whose warps have 32 threads. */
#if !defined(__HIP_PLATFORM_AMD__) && !defined(__HIP_PLATFORM_NVIDIA__)
#define __HIP_PLATFORM_NVIDIA__ 1
#endif
#define HIP_VERSION_MAJOR 6
#define HIP_VERSION_MINOR 0
#define HIP_SYMBOL(name) name

#define hipDeviceProp_t cudaDeviceProp
#define hipDeviceAttribute_t cudaDeviceAttr
#define hipPointerAttribute_t cudaPointerAttributes
#define hipFuncCache_t cudaFuncCache
#define hipLimit_t cudaLimit
#define hipErrorOutOfMemory cudaErrorMemoryAllocation
#define hipErrorLaunchTimeOut cudaErrorLaunchTimeout
#define hipDeviceAttributeMultiprocessorCount cudaDevAttrMultiProcessorCount
#define hipHostMallocDefault cudaHostAllocDefault
#define hipHostMallocPortable cudaHostAllocPortable
#define hipHostMallocMapped cudaHostAllocMapped
#define hipHostMallocWriteCombined cudaHostAllocWriteCombined
#define hipHostMallocCoherent cudaHostAllocDefault
#define hipHostMallocNonCoherent cudaHostAllocDefault
#define hipHostFree cudaFreeHost
#define hipMemcpyWithStream cudaMemcpyAsync
#define hipMemcpyHtoD(to, from, size) cudaMemcpy(to, from, size, cudaMemcpyHostToDevice)
#define hipMemcpyDtoH(to, from, size) cudaMemcpy(to, from, size, cudaMemcpyDeviceToHost)
#define hipMemcpyDtoD(to, from, size) cudaMemcpy(to, from, size, cudaMemcpyDeviceToDevice)
typedef void *hipDeviceptr_t;

#ifdef __cplusplus
template <class T> cudaError_t hipHostMalloc(T **pointer, size_t size, unsigned flags = 0) {
    return cudaHostAlloc((void **)pointer, size, flags);
}
extern "C"
#else
#define hipHostMalloc cudaHostAlloc
#endif
const char *hipGetErrorName(cudaError_t error);
