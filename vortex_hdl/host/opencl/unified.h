// Unified shared memory: allocations that both the host and kernels know by a pointer.
//
// Kernels use a pointer's low 32 bits. So a context reserves an aligned 4 GiB of the host's addresses, and an
// allocation's pointer is its device address within that window. A kernel that stores a pointer adds the
// window's upper half, which each launch is told.
#pragma once

#include <condition_variable>
#include <deque>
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
    // Of one on the host: what the device's copy holds, or nothing if that is unknown. Only launches use it.
    std::string mirror;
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
    // The memory lasts until the commands enqueued so far have ended. `blocking` waits for those that use it.
    void free(void *pointer, bool blocking);

    bool in_window(const void *pointer);
    // The allocation that holds a byte, or null.
    std::shared_ptr<Allocation> find(const void *pointer);

    // A command holds the result until it ends. It uses the `named` allocations or, if `indirect`, any.
    std::shared_ptr<void> claim(Allocations named, bool indirect);

    // Sends a launch, with the host's allocations on the device for its duration. Returns its cycles.
    uint64_t launch(client::Server &server, client::Message request);

private:
    struct Claim {
        Allocations named;
        bool indirect;
    };

    char *window();
    uint64_t upper_half();
    void drop_claim(uint64_t number);
    Allocations hosted();

    std::mutex mutex_;
    void *reservation_ = nullptr;
    char *window_ = nullptr;
    std::map<const void *, std::shared_ptr<Allocation>> allocations_;
    // Those on the host, freed or not. A launch needs them all, since any data may hold a pointer.
    std::map<const void *, std::weak_ptr<Allocation>> hosted_;

    // Claims are numbered in order. Each freed allocation stands beside the last claim that preceded its end.
    uint64_t last_claim_ = 0;
    std::map<uint64_t, Claim> claims_;
    std::deque<std::pair<uint64_t, std::shared_ptr<Allocation>>> freed_;
    std::condition_variable claim_dropped_;
};

}  // namespace opencl
