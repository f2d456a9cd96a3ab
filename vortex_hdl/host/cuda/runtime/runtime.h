// What the parts of the CUDA runtime share.
//
// There is one queue for all streams. A launch waits in it until the host next needs the GPU's results.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <set>

#include "../../client/window.h"
#include "../include/cuda_runtime_api.h"

// Its rows follow one another with no gap.
struct cudaArray {
    char *texels;
    cudaChannelFormatDesc format;
    size_t width, height, depth, pitch;
};

namespace vortex_cuda {

using client::device_address;
using client::Message;

// Throws the code, which ends the call.
inline void require(bool condition, cudaError_t otherwise = cudaErrorInvalidValue) {
    if (!condition) throw otherwise;
}

struct Allocation : client::Hosted {
    // Device memory lives there. The other types live on the host.
    cudaMemoryType type;
};

// All that cudaDeviceReset forgets.
struct Context {
    std::map<const char *, Allocation> allocations;
    std::set<const void *> registered, streams, events, arrays;
    std::deque<std::function<void()>> queue;
    // The fault after which every call fails.
    cudaError_t fault = cudaSuccess;
    size_t stack_bytes = 0, heap_bytes = 8 << 20;
    unsigned flags = 0;
};

struct Gpu : Context {
    Gpu();

    // Runs what waits in the queue. Throws the fault, if there has been one.
    void synchronise();
    void enqueue(cudaStream_t stream, std::function<void()> work);
    void check_stream(cudaStream_t stream) const;

    client::Server server;
    client::Window window;
    cudaDeviceProp properties{};
    // The time of events: the cycles of all launches, and those that copies would take at the memory's
    // bandwidth.
    uint64_t cycles = 0, bytes_per_cycle;
};

// Starts the server at first. Throws the fault, if there has been one, unless it is `despite_fault`.
Gpu &gpu(bool despite_fault = false);

// Starts nothing.
cudaError_t lasting_fault();

// The body of a function of the interface. It runs under one lock, and what it throws becomes the result.
cudaError_t entry(const std::function<void()> &body);

// memory.cpp
void *allocate(size_t size, cudaMemoryType type);
void release(void *pointer);
// That which holds a byte, or null.
Allocation *allocation_at(const void *pointer);

// arrays.cpp
size_t texel_bytes(const cudaChannelFormatDesc *format);
const cudaArray &checked(cudaArray_const_t array);

// copies.cpp
void copy(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
          cudaMemcpyKind kind);
inline void copy(void *to, const void *from, size_t size, cudaMemcpyKind kind) {
    copy(to, size, from, size, size, 1, kind);
}

// program.cpp. A symbol is the address of the host's stand-in for a kernel or a variable.
struct Kernel {
    std::string name;
    bool needs_heap;
    std::vector<size_t> parameter_sizes;
};
const Kernel &find_kernel(const void *symbol);
// Its `pointer` is in the window, unless it is managed.
const Allocation &find_variable(const void *symbol);
std::map<const char *, Allocation> &loaded_variables();
void unload_program();

}  // namespace vortex_cuda

using namespace vortex_cuda;
