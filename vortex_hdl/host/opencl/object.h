// Handles and reference counts. A handle is looked up, never followed, so a bad one is an error code.
#pragma once

#include <memory>
#include <mutex>
#include <utility>

#include "api.h"

namespace opencl {

// An object lives while the host holds a reference to it, or another object or a pending command needs it.
class Registered {
public:
    Registered(const Registered &) = delete;
    cl_uint references() const;

protected:
    Registered() = default;
    ~Registered();

    // A type of object is known by the error code for a bad handle of that type.
    static void enrol(const std::shared_ptr<Registered> &object, cl_int type);
    static std::shared_ptr<Registered> look_up(const void *handle, cl_int type);
    static void add_reference(const std::shared_ptr<Registered> &object);
    void drop_reference(cl_int type);

    void *handle_ = nullptr;

private:
    cl_uint references_ = 0;
    // Set while `references_` is not 0.
    std::shared_ptr<Registered> self_;
};

template <class Self, class Handle, cl_int INVALID>
class Object : public Registered {
public:
    static std::shared_ptr<Self> create() {
        auto object = std::make_shared<Self>();
        enrol(object, INVALID);
        return object;
    }

    static std::shared_ptr<Self> find(Handle handle, cl_int invalid = INVALID) {
        auto object = look_up(handle, INVALID);
        require(object != nullptr, invalid);
        return std::static_pointer_cast<Self>(object);
    }

    static void retain(Handle handle) { add_reference(find(handle)); }
    static void release(Handle handle) { find(handle)->drop_reference(INVALID); }

    Handle handle() const { return static_cast<Handle>(handle_); }

    // The handle, with a reference for the host.
    Handle hand_out() const {
        retain(handle());
        return handle();
    }
};

// What clSet...DestructorCallback registers.
template <class Handle>
class Destructors {
public:
    using Callback = void(CL_CALLBACK *)(Handle, void *);

    void add(Callback callback, void *data) {
        require(callback, CL_INVALID_VALUE);
        std::lock_guard lock(mutex_);
        callbacks_.emplace_back(callback, data);
    }

    void run(Handle handle) {
        for (auto each = callbacks_.rbegin(); each != callbacks_.rend(); ++each)
            each->first(handle, each->second);
    }

private:
    std::mutex mutex_;
    std::vector<std::pair<Callback, void *>> callbacks_;
};

}  // namespace opencl
