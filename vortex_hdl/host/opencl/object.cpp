#include "object.h"

#include <deque>
#include <unordered_map>

namespace opencl {
namespace {

// What a handle points to. The loader reads it before we see the call, so it is never freed.
struct Cell {
    const cl_icd_dispatch *dispatch;
};

// A released handle stays invalid until this many more have been released.
constexpr size_t QUARANTINE = 1 << 16;

struct Registry {
    struct Slot {
        cl_int type;
        std::weak_ptr<Registered> object;
    };

    std::mutex mutex;
    std::unordered_map<const void *, Slot> live;
    std::deque<void *> released;
};

Registry &registry = *new Registry;

}  // namespace

Registered::~Registered() {
    std::lock_guard lock(registry.mutex);
    if (registry.live.erase(handle_)) registry.released.push_back(handle_);
}

void Registered::enrol(const std::shared_ptr<Registered> &object, cl_int type) {
    std::lock_guard lock(registry.mutex);
    if (registry.released.size() > QUARANTINE) {
        object->handle_ = registry.released.front();
        registry.released.pop_front();
    } else {
        object->handle_ = new Cell{dispatch_table()};
    }
    registry.live[object->handle_] = {type, object};
}

std::shared_ptr<Registered> Registered::look_up(const void *handle, cl_int type) {
    std::lock_guard lock(registry.mutex);
    auto slot = registry.live.find(handle);
    return slot != registry.live.end() && slot->second.type == type ? slot->second.object.lock() : nullptr;
}

void Registered::add_reference(const std::shared_ptr<Registered> &object) {
    std::lock_guard lock(registry.mutex);
    object->references_++;
    object->self_ = object;
}

// The caller holds a pointer of its own, so no destructor runs under the lock.
void Registered::drop_reference(cl_int type) {
    std::lock_guard lock(registry.mutex);
    require(references_ > 0, type);
    if (--references_ == 0) self_.reset();
}

cl_uint Registered::references() const {
    std::lock_guard lock(registry.mutex);
    return references_;
}

}  // namespace opencl
