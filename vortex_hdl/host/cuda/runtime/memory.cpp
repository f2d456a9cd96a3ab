// Allocations: plain, pitched, pinned and managed.
#include "runtime.h"

namespace vortex_cuda {
namespace {

constexpr size_t PITCH_ALIGNMENT = 128;

Allocation *holder_of(const void *pointer, std::map<const char *, Allocation> &among) {
    auto after = among.upper_bound(static_cast<const char *>(pointer));
    if (after == among.begin()) return nullptr;
    Allocation &before = std::prev(after)->second;
    return pointer >= before.pointer && pointer < before.pointer + before.size ? &before : nullptr;
}

cudaError_t allocate_at(void **pointer, size_t size, cudaMemoryType type) {
    return entry([&] {
        require(pointer);
        *pointer = nullptr;
        *pointer = allocate(size, type);
    });
}

cudaError_t release_checked(void *pointer, bool pinned) {
    return entry([&] {
        gpu().synchronise();
        if (!pointer) return;
        auto found = gpu().allocations.find(static_cast<char *>(pointer));
        require(found != gpu().allocations.end() && pinned == (found->second.type == cudaMemoryTypeHost));
        release(pointer);
    });
}

}  // namespace

void *allocate(size_t size, cudaMemoryType type) {
    Gpu &device = gpu();
    if (!size) return nullptr;
    uint64_t address = device.server.call(Message("cuda_allocate", size)).number();
    if (type != cudaMemoryTypeDevice) device.window.open(address, size);
    char *pointer = device.window.pointer_to(address);
    device.allocations[pointer] = {{pointer, size, address, {}}, type};
    return pointer;
}

void release(void *pointer) {
    gpu(true).allocations.erase(static_cast<char *>(pointer));
    gpu(true).server.post(Message("free", device_address(pointer)));
}

Allocation *allocation_at(const void *pointer) {
    if (Allocation *found = holder_of(pointer, gpu().allocations)) return found;
    return holder_of(pointer, loaded_variables());
}

}  // namespace vortex_cuda

cudaError_t cudaMalloc(void **pointer, size_t size) {
    return allocate_at(pointer, size, cudaMemoryTypeDevice);
}
cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t) { return cudaMalloc(pointer, size); }
cudaError_t cudaMallocHost(void **pointer, size_t size) {
    return allocate_at(pointer, size, cudaMemoryTypeHost);
}
cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned) { return cudaMallocHost(pointer, size); }

cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned) {
    return allocate_at(pointer, size, cudaMemoryTypeManaged);
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
    return entry([&] {
        require(pointer && pitch);
        require(width <= INT_MAX && height <= INT_MAX, cudaErrorMemoryAllocation);
        *pitch = (width + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT;
        *pointer = allocate(*pitch * height, cudaMemoryTypeDevice);
    });
}

cudaError_t cudaFree(void *pointer) { return release_checked(pointer, false); }
cudaError_t cudaFreeAsync(void *pointer, cudaStream_t) { return cudaFree(pointer); }
cudaError_t cudaFreeHost(void *pointer) { return release_checked(pointer, true); }

cudaError_t cudaHostGetDevicePointer(void **device_pointer, void *host_pointer, unsigned) {
    return entry([&] {
        if (gpu().registered.count(host_pointer))
            throw client::Failure{"cudaErrorNotSupported",
                                  "A kernel cannot reach registered memory; use cudaHostAlloc"};
        Allocation *allocation = allocation_at(host_pointer);
        require(device_pointer && allocation && allocation->type != cudaMemoryTypeDevice);
        *device_pointer = host_pointer;
    });
}

cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned) {
    return entry([&] {
        require(pointer && size);
        require(gpu().registered.insert(pointer).second, cudaErrorHostMemoryAlreadyRegistered);
    });
}

cudaError_t cudaHostUnregister(void *pointer) {
    return entry([&] { require(gpu().registered.erase(pointer), cudaErrorHostMemoryNotRegistered); });
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
    return entry([&] {
        require(available && total);
        *available = gpu().server.call(Message("usage")).number();
        *total = gpu().properties.totalGlobalMem;
    });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *pointer) {
    return entry([&] {
        require(attributes);
        Allocation *allocation = allocation_at(pointer);
        cudaMemoryType type = allocation ? allocation->type : cudaMemoryTypeUnregistered;
        void *same = const_cast<void *>(pointer);
        *attributes = {type, 0, allocation ? same : nullptr, type == cudaMemoryTypeDevice ? nullptr : same};
    });
}

cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol) {
    return entry([&] {
        require(pointer);
        *pointer = find_variable(symbol).pointer;
    });
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol) {
    return entry([&] {
        require(size);
        *size = find_variable(symbol).size;
    });
}
