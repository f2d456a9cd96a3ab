#include "unified.h"

#include <algorithm>

#include "device.h"

namespace opencl {
namespace {

uintptr_t round_up(uintptr_t number, uintptr_t multiple) {
    return (number + multiple - 1) / multiple * multiple;
}

}  // namespace

client::Window &UnifiedMemory::window() {
    std::lock_guard lock(mutex_);
    return window_ ? *window_ : window_.emplace();
}

uint64_t UnifiedMemory::upper_half() {
    std::lock_guard lock(mutex_);
    return window_ ? window_->upper_half() : 0;
}

void *UnifiedMemory::allocate(const std::shared_ptr<client::Server> &server,
                              cl_unified_shared_memory_type_intel type, size_t size, size_t alignment) {
    client::Window &addresses = window();
    size_t usual = device().buffer_alignment;
    alignment = std::max(alignment, usual);
    uint64_t block = server->call(client::Message("allocate", size + alignment - usual)).number();
    uint64_t address = round_up(block, alignment);
    std::shared_ptr<Allocation> allocation(
        new Allocation{{addresses.pointer_to(address), size, address, {}}, server, block, type});
    if (allocation->on_host()) addresses.open(address, size);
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
    return window_ && window_->holds(pointer);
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
    std::vector<client::Hosted *> bytes;
    for (auto &each : allocations) bytes.push_back(each.get());
    return client::launch_with(server, request.add(upper_half()), bytes);
}

}  // namespace opencl
