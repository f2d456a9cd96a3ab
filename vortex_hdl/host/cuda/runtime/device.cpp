// The one device: opening it, what it is like, and starting afresh.
#include <algorithm>
#include <cstdlib>

#include "runtime.h"

namespace vortex_cuda {
namespace {

constexpr size_t USUAL_STACK_BYTES = 1024;

// Never destroyed, since a host's static destructors may still free memory.
Gpu *the_gpu;

void check_device(int device) {
    gpu();
    require(device == 0, cudaErrorInvalidDevice);
}

// A hint that changes nothing.
cudaError_t noted() {
    return entry([] { gpu(); });
}

template <class T> cudaError_t answer(T *place, T value) {
    return entry([&] {
        require(place);
        *place = value;
    });
}

}  // namespace

Gpu::Gpu() {
    Message reply = server.call(Message("cuda_describe", INTERFACE_VERSION));
    cudaDeviceProp &p = properties;
    reply.bytes().copy(p.name, sizeof p.name - 1);
    p.multiProcessorCount = reply.number();
    // A core takes a whole block, even if it has fewer threads.
    p.maxThreadsPerBlock = reply.number();
    p.maxThreadsPerMultiProcessor = std::max<int>(reply.number(), p.maxThreadsPerBlock);
    p.maxBlocksPerMultiProcessor = reply.number();
    p.clockRate = p.memoryClockRate = 1000 * reply.number();
    bytes_per_cycle = reply.number();
    p.totalGlobalMem = reply.number();
    p.sharedMemPerBlock = p.sharedMemPerBlockOptin = p.sharedMemPerMultiprocessor = reply.number();
    p.l2CacheSize = reply.number();

    // Programs double the memory's clock, as for DDR, to find its bandwidth.
    p.memoryBusWidth = 4 * bytes_per_cycle;
    p.major = 7, p.warpSize = 32, p.totalConstMem = 1 << 16,
    p.regsPerBlock = p.regsPerMultiprocessor = 1 << 16;
    p.maxThreadsDim[0] = p.maxThreadsDim[1] = p.maxThreadsPerBlock, p.maxThreadsDim[2] = 64;
    p.memPitch = p.maxGridSize[0] = INT_MAX, p.maxGridSize[1] = p.maxGridSize[2] = 65535;
    p.textureAlignment = p.texturePitchAlignment = 16;
    p.maxTexture1D = p.maxTexture1DLinear = p.maxTexture2DLinear[2] = 1 << 28;
    p.maxTexture2D[0] = p.maxTexture2D[1] = p.maxTexture2DLinear[0] = p.maxTexture2DLinear[1] = 1 << 16;
    p.maxTexture3D[0] = p.maxTexture3D[1] = p.maxTexture3D[2] = 1 << 14;
    p.canMapHostMemory = p.unifiedAddressing = p.managedMemory = 1;
    p.globalL1CacheSupported = p.localL1CacheSupported = 1;
    // Nothing overlaps, but some programs will not use streams without these.
    p.deviceOverlap = p.asyncEngineCount = 1;
}

Gpu &gpu(bool despite_fault) {
    // A GPU that cannot be opened is not tried again for each call.
    static const client::Failure *failure;
    if (failure) throw *failure;
    if (!the_gpu) {
        try {
            the_gpu = new Gpu;
        } catch (const client::Failure &first) {
            throw *(failure = new client::Failure(first));
        }
        // What a program launched last still runs, and its faults are still reported.
        atexit([] { entry([] { if (the_gpu->server.alive()) the_gpu->synchronise(); }); });
    }
    require(despite_fault || !the_gpu->fault, the_gpu->fault);
    return *the_gpu;
}

cudaError_t lasting_fault() { return the_gpu ? the_gpu->fault : cudaSuccess; }

}  // namespace vortex_cuda

cudaError_t cudaGetDeviceCount(int *count) {
    return entry([&] {
        require(count);
        *count = 0;
        gpu(true);
        *count = 1;
    });
}

cudaError_t cudaGetDevice(int *device) { return answer(device, 0); }
cudaError_t cudaChooseDevice(int *device, const cudaDeviceProp *) { return answer(device, 0); }
cudaError_t cudaDeviceCanAccessPeer(int *can, int, int) { return answer(can, 0); }
cudaError_t cudaDriverGetVersion(int *version) { return answer(version, CUDART_VERSION); }
cudaError_t cudaRuntimeGetVersion(int *version) { return answer(version, CUDART_VERSION); }

cudaError_t cudaSetDevice(int device) {
    return entry([&] { check_device(device); });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device) {
    return entry([&] {
        require(properties);
        check_device(device);
        *properties = gpu().properties;
    });
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device) {
    return entry([&] {
        require(value);
        check_device(device);
        switch (attribute) {
#define __VX_ATTRIBUTE(name, number, field) case name: *value = gpu().properties.field; break;
#include "../include/vortex/device_attributes.h"
        default: require(false);
        }
    });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
    return entry([&] {
        require(limit <= cudaLimitMallocHeapSize, cudaErrorUnsupportedLimit);
        if (limit == cudaLimitStackSize) gpu().stack_bytes = value;
        if (limit == cudaLimitMallocHeapSize) gpu().heap_bytes = value;
    });
}

cudaError_t cudaDeviceGetLimit(size_t *value, cudaLimit limit) {
    return entry([&] {
        require(value);
        require(limit <= cudaLimitMallocHeapSize, cudaErrorUnsupportedLimit);
        // Output goes to the host as it is made.
        const size_t limits[] = {std::max(gpu().stack_bytes, USUAL_STACK_BYTES), INT_MAX, gpu().heap_bytes};
        *value = limits[limit];
    });
}

cudaError_t cudaDeviceSynchronize() {
    return entry([] { gpu().synchronise(); });
}

cudaError_t cudaDeviceReset() {
    if (!the_gpu) return cudaSuccess;
    cudaDeviceSynchronize();
    cudaError_t result = entry([] {
        Gpu &device = gpu(true);
        while (!device.allocations.empty()) release(device.allocations.begin()->second.pointer);
        static_cast<Context &>(device) = {};
        unload_program();
    });
    cudaGetLastError();
    return result;
}

cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit() { return cudaDeviceReset(); }

// The only device is no peer of itself.
cudaError_t cudaDeviceEnablePeerAccess(int, unsigned) { return cudaSetDevice(-1); }
cudaError_t cudaDeviceDisablePeerAccess(int) { return cudaSetDevice(-1); }

cudaError_t cudaSetDeviceFlags(unsigned flags) {
    return entry([&] { gpu().flags = flags; });
}

cudaError_t cudaGetDeviceFlags(unsigned *flags) {
    return entry([&] {
        require(flags);
        *flags = gpu().flags | cudaDeviceMapHost;
    });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache *preference) {
    return answer(preference, cudaFuncCachePreferNone);
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig *banks) {
    return answer(banks, cudaSharedMemBankSizeFourByte);
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache) { return noted(); }
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig) { return noted(); }
cudaError_t cudaFuncSetCacheConfig(const void *, cudaFuncCache) { return noted(); }
cudaError_t cudaFuncSetAttribute(const void *, cudaFuncAttribute, int) { return noted(); }
cudaError_t cudaMemPrefetchAsync(const void *, size_t, int, cudaStream_t) { return noted(); }
cudaError_t cudaMemAdvise(const void *, size_t, cudaMemoryAdvise, int) { return noted(); }
cudaError_t cudaStreamAttachMemAsync(cudaStream_t, void *, size_t, unsigned) { return noted(); }
cudaError_t cudaProfilerStart() { return noted(); }
cudaError_t cudaProfilerStop() { return noted(); }
