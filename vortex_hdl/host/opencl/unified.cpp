#include "unified.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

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

uint64_t UnifiedMemory::upper_half() {
    std::lock_guard lock(mutex_);
    return reinterpret_cast<uintptr_t>(window_) / WINDOW_BYTES;
}

void *UnifiedMemory::allocate(const std::shared_ptr<client::Server> &server,
                              cl_unified_shared_memory_type_intel type, size_t size, size_t alignment) {
    char *base = window();
    size_t usual = device().buffer_alignment;
    alignment = std::max(alignment, usual);
    uint64_t block = server->call(client::Message("allocate", size + alignment - usual)).number();
    uint64_t address = round_up(block, alignment);
    std::shared_ptr<Allocation> allocation(new Allocation{server, block, type, base + address, size, {}});
    if (allocation->on_host()) {
        size_t lead = address % getpagesize();
        require(!mprotect(base + address - lead, lead + size, PROT_READ | PROT_WRITE), CL_OUT_OF_HOST_MEMORY);
    }
    std::lock_guard lock(mutex_);
    allocations_[allocation->pointer] = allocation;
    if (allocation->on_host()) hosted_[allocation->pointer] = allocation;
    return allocation->pointer;
}

void UnifiedMemory::free(void *pointer, bool blocking) {
    if (!pointer) return;
    std::unique_lock lock(mutex_);
    auto entry = allocations_.extract(pointer);
    require(!entry.empty(), CL_INVALID_VALUE);
    std::shared_ptr<Allocation> allocation = entry.mapped();
    if (!claims_.empty()) freed_.emplace_back(last_claim_, allocation);
    if (!blocking) return;

    std::vector<uint64_t> users;
    for (auto &[number, claim] : claims_) {
        if (claim.indirect || std::count(claim.named.begin(), claim.named.end(), allocation))
            users.push_back(number);
    }
    for (uint64_t user : users) claim_dropped_.wait(lock, [&] { return !claims_.count(user); });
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

std::shared_ptr<void> UnifiedMemory::claim(Allocations named, bool indirect) {
    std::lock_guard lock(mutex_);
    uint64_t number = ++last_claim_;
    claims_[number] = {std::move(named), indirect};
    return {this, [number](UnifiedMemory *memory) { memory->drop_claim(number); }};
}

void UnifiedMemory::drop_claim(uint64_t number) {
    std::lock_guard lock(mutex_);
    claims_.erase(number);
    uint64_t oldest = claims_.empty() ? last_claim_ + 1 : claims_.begin()->first;
    while (!freed_.empty() && freed_.front().first < oldest) freed_.pop_front();
    claim_dropped_.notify_all();
}

Allocations UnifiedMemory::hosted() {
    std::lock_guard lock(mutex_);
    Allocations allocations;
    for (auto each = hosted_.begin(); each != hosted_.end();) {
        auto allocation = each->second.lock();
        if (allocation) allocations.push_back(allocation);
        each = allocation ? std::next(each) : hosted_.erase(each);
    }
    return allocations;
}

uint64_t UnifiedMemory::launch(client::Server &server, client::Message request) {
    Allocations allocations = hosted();
    // Each mirror is taken out meanwhile, so that a launch that fails leaves none behind.
    std::vector<std::string> copies(allocations.size());
    std::vector<client::Span> changed, all;
    for (size_t index = 0; index < allocations.size(); index++) {
        Allocation &each = *allocations[index];
        std::string &before = copies[index] = std::exchange(each.mirror, {});
        if (before == std::string_view(each.pointer, each.size)) continue;
        before.assign(each.pointer, each.size);
        changed.push_back({device_address(each.pointer), before.data(), each.size});
    }
    server.write(changed);
    uint64_t cycles = server.call(request.add(upper_half())).number();

    for (auto &each : allocations) {
        each->mirror.resize(each->size);
        all.push_back({device_address(each->pointer), each->mirror.data(), each->size});
    }
    server.read(all);
    // Only what the kernel changed, since the host may have written other bytes meanwhile.
    for (size_t index = 0; index < allocations.size(); index++) {
        const std::string &before = copies[index], &after = allocations[index]->mirror;
        if (before == after) continue;
        for (size_t offset = 0; offset < after.size(); offset++) {
            if (after[offset] != before[offset]) allocations[index]->pointer[offset] = after[offset];
        }
    }
    return cycles;
}

}  // namespace opencl
