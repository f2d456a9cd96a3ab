// Launches. The server checks one at once, and runs it when the queue comes to it.
#include <cstring>

#include "runtime.h"

namespace vortex_cuda {
namespace {

struct Configuration {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
};

// A stack, since a launch's arguments may launch too.
thread_local std::vector<Configuration> configurations;

// The host has its own copy of a managed variable, so a pointer to one must become the device's.
std::string argument_bytes(const void *argument, size_t size) {
    std::string bytes(static_cast<const char *>(argument), size);
    for (size_t offset = 0; offset + sizeof(char *) <= size; offset += sizeof(char *)) {
        char *pointer;
        memcpy(&pointer, &bytes[offset], sizeof pointer);
        if (Allocation *target = allocation_at(pointer)) {
            pointer = gpu().window.pointer_to(target->address + (pointer - target->pointer));
            memcpy(&bytes[offset], &pointer, sizeof pointer);
        }
    }
    return bytes;
}

// Any data may hold a pointer, so a launch needs all memory that lives on the host.
std::vector<client::Hosted *> hosted() {
    std::vector<client::Hosted *> found;
    for (auto *among : {&gpu().allocations, &loaded_variables()}) {
        for (auto &[pointer, allocation] : *among) {
            if (allocation.type != cudaMemoryTypeDevice) found.push_back(&allocation);
        }
    }
    return found;
}

}  // namespace
}  // namespace vortex_cuda

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
    configurations.push_back({grid, block, shared_bytes, stream});
    return 0;
}

extern "C" cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                                  cudaStream_t *stream) {
    Configuration last{0, 0, 0, nullptr};
    if (!configurations.empty()) last = configurations.back(), configurations.pop_back();
    *grid = last.grid, *block = last.block, *shared_bytes = last.shared_bytes, *stream = last.stream;
    return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void *symbol, dim3 grid, dim3 block, void **arguments, size_t shared_bytes,
                             cudaStream_t stream) {
    return entry([&] {
        const Kernel &kernel = find_kernel(symbol);
        require(arguments || kernel.parameter_sizes.empty());
        auto request = [&](const char *operation) {
            Message message(operation, kernel.name, shared_bytes, gpu().stack_bytes, grid.x, grid.y, grid.z,
                            block.x, block.y, block.z);
            for (size_t index = 0; index < kernel.parameter_sizes.size(); index++)
                message.add(argument_bytes(arguments[index], kernel.parameter_sizes[index]));
            return message;
        };
        gpu().server.call(request("cuda_plan"));
        if (kernel.needs_heap) gpu().server.call(Message("cuda_heap", gpu().heap_bytes));
        gpu().enqueue(stream, [launch = request("cuda_launch")] {
            gpu().cycles += client::launch_with(gpu().server, launch, hosted());
        });
    });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *symbol) {
    return entry([&] {
        require(attributes);
        Message reply = gpu().server.call(Message("cuda_needs", find_kernel(symbol).name));
        *attributes = {};
        attributes->sharedSizeBytes = reply.number();
        attributes->localSizeBytes = reply.number();
        attributes->maxThreadsPerBlock = reply.number();
        attributes->maxDynamicSharedSizeBytes =
            gpu().properties.sharedMemPerBlock - attributes->sharedSizeBytes;
        attributes->numRegs = 64, attributes->ptxVersion = attributes->binaryVersion = 70;
    });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *symbol, int threads,
                                                          size_t shared_bytes) {
    return entry([&] {
        require(blocks && threads > 0);
        Message request("cuda_occupancy", find_kernel(symbol).name, threads, shared_bytes);
        *blocks = gpu().server.call(request).number();
    });
}
