// Buffers, and their mappings.
#include "objects.h"

using namespace vortex;

namespace {

void check_flags(uint32_t flags) {
    require(!(flags & ~(VX_MEM_READ_WRITE | VX_MEM_PIN_MEMORY | VX_MEM_PHYS | VX_MEM_HOST)),
            "Unknown flags " + std::to_string(flags));
}

}  // namespace

uint64_t Buffer::locate(uint64_t offset, uint64_t bytes) const {
    if (offset <= size && bytes <= size - offset) return address + offset;
    throw client::Failure{"input", std::to_string(bytes) + " bytes at offset " + std::to_string(offset) +
                                       " lie outside the buffer of " + std::to_string(size) + " bytes"};
}

client::Span Buffer::span(const void *host, uint64_t offset, uint64_t bytes) const {
    require(host || !bytes, "The host pointer is null");
    return {locate(offset, bytes), static_cast<char *>(const_cast<void *>(host)), bytes};
}

std::shared_ptr<Mapping> Buffer::add_mapping(uint64_t offset, uint64_t bytes, uint32_t flags) {
    check_flags(flags);
    require(bytes, "A mapping needs at least one byte");
    auto mapping = std::make_shared<Mapping>(
        Mapping{locate(offset, bytes), std::vector<char>(bytes), (flags & VX_MEM_WRITE) != 0});
    std::lock_guard lock(mutex_);
    return mappings_[mapping->bytes.data()] = mapping;
}

std::shared_ptr<Mapping> Buffer::remove_mapping(void *host) {
    std::lock_guard lock(mutex_);
    auto found = mappings_.extract(host);
    require(!found.empty(), "The pointer is not that of a mapping of this buffer");
    return found.mapped();
}

void vortex::copy(Device &device, Spans targets, Spans sources) {
    uint64_t size = 0;
    for (const auto &row : sources) size += row.size;
    std::string bytes(size, 0);
    for (Spans *rows : {&targets, &sources}) {
        char *next = bytes.data();
        for (auto &row : *rows) row.host = std::exchange(next, next + row.size);
    }
    device.server.read(sources);
    device.server.write(targets);
}

vx_result_t vx_buffer_create(vx_device_h owner, uint64_t size, uint32_t flags, vx_buffer_h *result) {
    return guarded(__func__, [&] {
        vx_buffer_h &handle = output(result);
        auto device = handles::get<Device>(owner);
        check_flags(flags);
        require(size, "A buffer needs at least one byte");
        uint64_t address = device->server.call(Message("allocate", size)).number();
        handle = handles::add(std::make_shared<Buffer>(device, address, size));
    });
}

vx_result_t vx_buffer_reserve(vx_device_h owner, uint64_t address, uint64_t size, uint32_t flags,
                              vx_buffer_h *result) {
    return guarded(__func__, [&] {
        vx_buffer_h &handle = output(result);
        auto device = handles::get<Device>(owner);
        check_flags(flags);
        device->server.call(Message("reserve", address, size));
        handle = handles::add(std::make_shared<Buffer>(device, address, size));
    });
}

vx_result_t vx_buffer_retain(vx_buffer_h buffer) { return handles::count<Buffer>(__func__, buffer, +1); }
vx_result_t vx_buffer_release(vx_buffer_h buffer) { return handles::count<Buffer>(__func__, buffer, -1); }

vx_result_t vx_buffer_address(vx_buffer_h buffer, uint64_t *address) {
    return guarded(__func__, [&] { output(address) = handles::get<Buffer>(buffer)->address; });
}

vx_result_t vx_buffer_access(vx_buffer_h buffer, uint64_t offset, uint64_t size, uint32_t flags) {
    return guarded(__func__, [&] {
        handles::get<Buffer>(buffer)->locate(offset, size);
        check_flags(flags);
    });
}

// Even a mapping for writing is filled, so that the bytes which the host leaves alone keep their values.
vx_result_t vx_buffer_map(vx_buffer_h handle, uint64_t offset, uint64_t size, uint32_t flags, void **result) {
    return guarded(__func__, [&] {
        void *&host = output(result);
        auto buffer = handles::get<Buffer>(handle);
        auto mapping = buffer->add_mapping(offset, size, flags);
        buffer->device->server.read({mapping->span()});
        host = mapping->bytes.data();
    });
}

vx_result_t vx_buffer_unmap(vx_buffer_h handle, void *host) {
    return guarded(__func__, [&] {
        auto buffer = handles::get<Buffer>(handle);
        auto mapping = buffer->remove_mapping(host);
        if (mapping->writes) buffer->device->server.write({mapping->span()});
    });
}
