// Unified shared memory: allocations that both the host and kernels know by a pointer.
#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>

#include "../client/window.h"
#include "api.h"

namespace opencl {

using client::device_address;

struct Allocation : client::Hosted {
    ~Allocation() { server->post(client::Message("free", block)); }

    bool on_host() const { return type != CL_MEM_TYPE_DEVICE_INTEL; }

    std::shared_ptr<client::Server> server;
    // What the server allocated, which may begin earlier for the sake of alignment.
    uint64_t block;
    cl_unified_shared_memory_type_intel type;
};

using Allocations = std::vector<std::shared_ptr<Allocation>>;

class UnifiedMemory {
public:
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

    client::Window &window();
    uint64_t upper_half();
    void drop_claim(uint64_t number);
    Allocations hosted();

    std::mutex mutex_;
    std::optional<client::Window> window_;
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
