#include "unified.h"

#include <sys/mman.h>
#include <unistd.h>

#include "device.h"

namespace opencl {
namespace {

constexpr uintptr_t WINDOW_BYTES = uintptr_t(1) << 32;

uintptr_t round_up(uintptr_t number, uintptr_t multiple) {
    return (number + multiple - 1) / multiple * multiple;
}

}  // namespace

UnifiedMemory::~UnifiedMemory() {
    if (reservation_) munmap(reservation_, 2 * WINDOW_BYTES);
}

// Inaccessible but for the pages of host allocations, so that no other memory has these addresses.
char *UnifiedMemory::window() {
    std::lock_guard lock(mutex_);
    if (window_) return window_;
    void *reservation =
        mmap(nullptr, 2 * WINDOW_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    require(reservation != MAP_FAILED, CL_OUT_OF_HOST_MEMORY);
    reservation_ = reservation;
    return window_ =
               reinterpret_cast<char *>(round_up(reinterpret_cast<uintptr_t>(reservation), WINDOW_BYTES));
}

void *UnifiedMemory::allocate(const std::shared_ptr<client::Server> &server,
                              cl_unified_shared_memory_type_intel type, size_t size, size_t alignment) {
    char *base = window();
    size_t usual = device().buffer_alignment;
    alignment = std::max(alignment, usual);
    uint64_t block = server->call(client::Message("allocate", size + alignment - usual)).number();
    uint64_t address = round_up(block, alignment);
    std::shared_ptr<Allocation> allocation(new Allocation{server, block, type, base + address, size});
    if (allocation->on_host()) {
        size_t lead = address % getpagesize();
        require(!mprotect(base + address - lead, lead + size, PROT_READ | PROT_WRITE), CL_OUT_OF_HOST_MEMORY);
    }
    std::lock_guard lock(mutex_);
    allocations_[allocation->pointer] = allocation;
    return allocation->pointer;
}

void UnifiedMemory::free(void *pointer) {
    std::lock_guard lock(mutex_);
    require(!pointer || allocations_.erase(pointer), CL_INVALID_VALUE);
}

bool UnifiedMemory::in_window(const void *pointer) {
    std::lock_guard lock(mutex_);
    return window_ &&
           reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(window_) < WINDOW_BYTES;
}

std::shared_ptr<Allocation> UnifiedMemory::find(const void *pointer) {
    std::lock_guard lock(mutex_);
    auto after = allocations_.upper_bound(pointer);
    if (after == allocations_.begin()) return nullptr;
    auto &allocation = std::prev(after)->second;
    return pointer < allocation->pointer + allocation->size ? allocation : nullptr;
}

Allocations UnifiedMemory::all() {
    std::lock_guard lock(mutex_);
    Allocations allocations;
    for (auto &[pointer, allocation] : allocations_) allocations.push_back(allocation);
    return allocations;
}

uint64_t launch_with(const Allocations &allocations, client::Server &server, const client::Message &request) {
    struct Copy {
        char *host;
        std::string before, after;
    };
    std::vector<Copy> copies;
    for (auto &each : allocations) {
        if (each->on_host())
            copies.push_back({each->pointer, {each->pointer, each->size}, std::string(each->size, 0)});
    }
    auto spans = [&](std::string Copy::*bytes) {
        std::vector<client::Span> list;
        for (Copy &copy : copies)
            list.push_back({device_address(copy.host), (copy.*bytes).data(), (copy.*bytes).size()});
        return list;
    };
    server.write(spans(&Copy::before));
    uint64_t cycles = server.call(request).number();
    server.read(spans(&Copy::after));
    // Only what the kernel changed, since the host may have written other bytes meanwhile.
    for (auto &[host, before, after] : copies) {
        if (before == after) continue;
        for (size_t index = 0; index < after.size(); index++) {
            if (after[index] != before[index]) host[index] = after[index];
        }
    }
    return cycles;
}

}  // namespace opencl
