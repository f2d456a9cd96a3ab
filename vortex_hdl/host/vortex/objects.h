// What libvortex's handles stand for, and how its functions fail. This side checks handles and ranges, and
// keeps the queues; host/server/vortex.py does the rest.
#pragma once

#pragma GCC visibility push(default)
#include "../include/vortex.h"
#pragma GCC visibility pop

#include <functional>
#include <map>
#include <memory>

#include "../client/server.h"

namespace vortex {

using client::Message;

// The kinds are those of host/server/channel.py, and "handle", "info", "timeout" and "unsupported".
inline void require(bool condition, const std::string &message, const char *kind = "input") {
    if (!condition) throw client::Failure{kind, message};
}

template <class Value>
Value &output(Value *pointer) {
    require(pointer, "The pointer for the result is null");
    return *pointer;
}

template <class Info>
const Info &checked(const Info *info) {
    require(info, "The pointer to the structure is null");
    require(info->struct_size >= sizeof(Info), "struct_size must be the structure's sizeof", "info");
    return *info;
}

// While it lasts, messages name this function, and not those that it calls.
class Caller {
public:
    explicit Caller(const char *function);
    ~Caller();

private:
    bool outermost_;
};

// Runs the body, and turns its failure into a message and a code.
vx_result_t guarded(const char *function, const std::function<void()> &body);

struct Device;

struct Object {
    explicit Object(std::shared_ptr<Device> device = nullptr) : device(std::move(device)) {}
    virtual ~Object() = default;

    const std::shared_ptr<Device> device;
};

struct Device : Object {
    static constexpr const char *DESCRIPTION = "an open device";

    uint64_t capability(uint32_t id) { return server.call(Message("capability", id)).number(); }
    std::atomic<uint32_t> &configuration_register(uint32_t address);

    client::Server server;
    // Their set is fixed once the device is open.
    std::map<uint32_t, std::atomic<uint32_t>> registers;
    // The time that its kernels have taken.
    std::atomic<uint64_t> nanoseconds{0};
    // Set by vx_dev_close, which waits for no command.
    std::atomic<bool> closed{false};
};

using Spans = std::vector<client::Span>;

// A copy of part of a buffer, in the host's memory.
struct Mapping {
    client::Span span() { return {address, bytes.data(), bytes.size()}; }

    uint64_t address;
    std::vector<char> bytes;
    bool writes;
};

struct Buffer : Object {
    static constexpr const char *DESCRIPTION = "a live buffer";

    Buffer(std::shared_ptr<Device> device, uint64_t address, uint64_t size)
        : Object(std::move(device)), address(address), size(size) {}
    ~Buffer() override { device->server.post(Message("free", address)); }

    // The device address of a range, which must lie within the buffer.
    uint64_t locate(uint64_t offset, uint64_t bytes) const;
    client::Span span(const void *host, uint64_t offset, uint64_t bytes) const;

    // These copy nothing.
    std::shared_ptr<Mapping> add_mapping(uint64_t offset, uint64_t bytes, uint32_t flags);
    std::shared_ptr<Mapping> remove_mapping(void *host);

    const uint64_t address, size;

private:
    std::mutex mutex_;
    std::map<void *, std::shared_ptr<Mapping>> mappings_;
};

// From rows of device memory to as many bytes in others, which may overlap them. Their host pointers are
// unused.
void copy(Device &device, Spans targets, Spans sources);

std::string read_file(const char *path);
std::string_view file_in_memory(const void *data, uint64_t size);

// Handles are numbers that are never used twice, so a stale or mistaken one is always noticed.
namespace handles {

void *add(std::shared_ptr<Object> object);
// Null unless the handle is live.
std::shared_ptr<Object> find(const void *handle);
void count_reference(const void *handle, int change);
// The device's own, and those of all that was made on it.
void remove_all(const Device &device);

template <class Kind>
std::shared_ptr<Kind> get(const void *handle) {
    auto object = std::dynamic_pointer_cast<Kind>(find(handle));
    require(object != nullptr, std::string("The handle is not that of ") + Kind::DESCRIPTION, "handle");
    return object;
}

template <class Kind>
std::shared_ptr<Kind> get(const void *handle, const std::shared_ptr<Device> &device) {
    auto object = get<Kind>(handle);
    require(object->device == device, "The handles belong to different devices", "handle");
    return object;
}

template <class Kind>
vx_result_t count(const char *function, const void *handle, int change) {
    return guarded(function, [&] {
        auto kept = get<Kind>(handle);
        count_reference(handle, change);
    });
}

}  // namespace handles
}  // namespace vortex
