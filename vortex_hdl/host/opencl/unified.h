// Unified shared memory: allocations that both the host and kernels know by a pointer.
//
// Kernels use a pointer's low 32 bits. So a context reserves an aligned 4 GiB of the host's addresses, and an
// allocation's pointer is its device address within that window.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "../client/server.h"
#include "api.h"

namespace opencl {

struct Allocation {
    ~Allocation() { server->post(client::Message("free", block)); }

    // The bytes of a host or shared allocation live at its pointer, and the device has them only during a
    // launch.
    bool on_host() const { return type != CL_MEM_TYPE_DEVICE_INTEL; }

    std::shared_ptr<client::Server> server;
    // What the server allocated, which may begin earlier for the sake of alignment.
    uint64_t block;
    cl_unified_shared_memory_type_intel type;
    char *pointer;
    size_t size;
};

using Allocations = std::vector<std::shared_ptr<Allocation>>;

inline uint64_t device_address(const void *pointer) {
    return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(pointer));
}

class UnifiedMemory {
public:
    ~UnifiedMemory();

    void *allocate(const std::shared_ptr<client::Server> &server, cl_unified_shared_memory_type_intel type,
                   size_t size, size_t alignment);
    // Commands that have been enqueued keep the memory until they end.
    void free(void *pointer);

    bool in_window(const void *pointer);
    // The allocation that holds a byte, or null.
    std::shared_ptr<Allocation> find(const void *pointer);
    // A launch needs every one, since a pointer may reach a kernel inside any data.
    Allocations all();

private:
    char *window();

    std::mutex mutex_;
    void *reservation_ = nullptr;
    char *window_ = nullptr;
    std::map<const void *, std::shared_ptr<Allocation>> allocations_;
};

// Sends a launch, with the host's allocations on the device for its duration. Returns its cycles.
uint64_t launch_with(const Allocations &allocations, client::Server &server, const client::Message &request);

}  // namespace opencl
