// Memory that both the host and kernels know by a pointer.
//
// Kernels use a pointer's low 32 bits. So a window reserves an aligned 4 GiB of the host's addresses, and an
// allocation's pointer is its device address within it. A kernel that stores a pointer adds the window's upper
// half, which each launch is told.
#pragma once

#include <cstddef>
#include <string>

#include "server.h"

namespace client {

inline uint64_t device_address(const void *pointer) {
    return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(pointer));
}

class Window {
public:
    // Throws std::bad_alloc.
    Window();
    Window(const Window &) = delete;
    ~Window();

    char *pointer_to(uint64_t address) const { return base_ + address; }
    uint64_t upper_half() const { return reinterpret_cast<uintptr_t>(base_) >> 32; }
    bool holds(const void *pointer) const { return reinterpret_cast<uintptr_t>(pointer) >> 32 == upper_half(); }

    // Lets the host use these bytes, and the others of their pages. Throws std::bad_alloc.
    void open(uint64_t address, size_t size);

private:
    void *reservation_;
    char *base_;
};

// Bytes that live on the host, and that the device has only during a launch.
struct Hosted {
    char *pointer;
    size_t size;
    uint64_t address;
    // What the device's copy holds, or nothing if that is unknown.
    std::string mirror;
};

// Sends a launch, with those bytes on the device for its duration. Returns its cycles.
uint64_t launch_with(Server &server, const Message &request, const std::vector<Hosted *> &hosted);

}  // namespace client
