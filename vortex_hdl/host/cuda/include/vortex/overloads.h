/* The runtime's functions for typed pointers, for variables and for kernels. */
#pragma once
#include "../cuda_runtime_api.h"

template <class T> cudaError_t cudaMalloc(T **pointer, size_t size) {
    return cudaMalloc((void **)pointer, size);
}

template <class T> cudaError_t cudaMallocAsync(T **pointer, size_t size, cudaStream_t stream) {
    return cudaMallocAsync((void **)pointer, size, stream);
}

template <class T> cudaError_t cudaMallocPitch(T **pointer, size_t *pitch, size_t width, size_t height) {
    return cudaMallocPitch((void **)pointer, pitch, width, height);
}

template <class T>
cudaError_t cudaMallocManaged(T **pointer, size_t size, unsigned flags = cudaMemAttachGlobal) {
    return cudaMallocManaged((void **)pointer, size, flags);
}

template <class T> cudaError_t cudaMallocHost(T **pointer, size_t size, unsigned flags = 0) {
    return cudaHostAlloc((void **)pointer, size, flags);
}

template <class T> cudaError_t cudaHostAlloc(T **pointer, size_t size, unsigned flags) {
    return cudaHostAlloc((void **)pointer, size, flags);
}

template <class T>
cudaError_t cudaHostGetDevicePointer(T **device_pointer, void *host_pointer, unsigned flags) {
    return cudaHostGetDevicePointer((void **)device_pointer, host_pointer, flags);
}

inline cudaError_t cudaEventCreate(cudaEvent_t *event, unsigned flags) {
    return cudaEventCreateWithFlags(event, flags);
}

namespace __vx {

/* Older programs give a variable's name as a string. */
extern "C" const void *__cudaSymbolOrNamed(const char *text, size_t size);
template <size_t size> const void *symbol_of(const char (&text)[size]) {
    return __cudaSymbolOrNamed(text, size);
}
template <class T> const void *symbol_of(const T &variable) { return (const void *)&variable; }

}  // namespace __vx

template <class T> cudaError_t cudaGetSymbolAddress(void **pointer, const T &symbol) {
    return cudaGetSymbolAddress(pointer, __vx::symbol_of(symbol));
}

template <class T> cudaError_t cudaGetSymbolSize(size_t *size, const T &symbol) {
    return cudaGetSymbolSize(size, __vx::symbol_of(symbol));
}

#define __VX_SYMBOL_COPIES(suffix, stream_parameter, stream_argument)                                       \
    template <class T>                                                                                      \
    cudaError_t cudaMemcpyToSymbol##suffix(const T &symbol, const void *from, size_t size,                  \
                                           size_t offset = 0,                                               \
                                           cudaMemcpyKind kind = cudaMemcpyHostToDevice stream_parameter) { \
        return cudaMemcpyToSymbolAsync(__vx::symbol_of(symbol), from, size, offset, kind, stream_argument); \
    }                                                                                                       \
    template <class T>                                                                                      \
    cudaError_t cudaMemcpyFromSymbol##suffix(void *to, const T &symbol, size_t size, size_t offset = 0,     \
                                             cudaMemcpyKind kind =                                          \
                                                 cudaMemcpyDeviceToHost stream_parameter) {                 \
        return cudaMemcpyFromSymbolAsync(to, __vx::symbol_of(symbol), size, offset, kind, stream_argument); \
    }
#define __VX_AND_STREAM , cudaStream_t stream = 0
#define __VX_NOTHING
__VX_SYMBOL_COPIES(Async, __VX_AND_STREAM, stream)
__VX_SYMBOL_COPIES(, __VX_NOTHING, 0)

template <class T>
cudaError_t cudaLaunchKernel(T *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes = 0,
                             cudaStream_t stream = 0) {
    return cudaLaunchKernel((const void *)kernel, grid, block, arguments, shared_bytes, stream);
}

template <class T> cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, T *kernel) {
    return cudaFuncGetAttributes(attributes, (const void *)kernel);
}

template <class T> cudaError_t cudaFuncSetCacheConfig(T *kernel, cudaFuncCache preference) {
    return cudaFuncSetCacheConfig((const void *)kernel, preference);
}

template <class T> cudaError_t cudaFuncSetAttribute(T *kernel, cudaFuncAttribute attribute, int value) {
    return cudaFuncSetAttribute((const void *)kernel, attribute, value);
}

template <class T>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, T kernel, int threads,
                                                          size_t shared_bytes) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)kernel, threads, shared_bytes);
}

/* The largest block that a core holds at once, and the blocks that fill the GPU. */
template <class T>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int *blocks, int *threads, T kernel, size_t shared_bytes = 0,
                                               int limit = 0) {
    cudaDeviceProp device;
    if (cudaError_t error = cudaGetDeviceProperties(&device, 0)) return error;
    *threads = device.maxThreadsPerMultiProcessor;
    if (*threads > device.maxThreadsPerBlock) *threads = device.maxThreadsPerBlock;
    if (limit > 0 && *threads > limit) *threads = limit;
    cudaError_t error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, *threads, shared_bytes);
    *blocks *= device.multiProcessorCount;
    return error;
}
