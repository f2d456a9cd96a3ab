// libvortex. This side checks handles and ranges; host/server/vortex.py does the rest.
#pragma GCC visibility push(default)
#include "../include/vortex.h"
#pragma GCC visibility pop

#include <VX_types.h>

#include <cerrno>
#include <cstring>
#include <map>
#include <memory>

#include "../client/server.h"

namespace {

using client::Message;

constexpr uint64_t LARGEST_FILE = 1ull << 31;

struct Device {
    client::Server server;
    // Guards `registers`.
    std::mutex mutex;
    std::map<uint32_t, uint32_t> registers;
};

struct Buffer {
    std::shared_ptr<Device> device;
    uint64_t address, size;
};

void require(bool condition, const std::string &message) {
    if (!condition) throw client::Failure{"input", message};
}

template <class Value>
Value &output(Value *pointer) {
    require(pointer, "The pointer for the result is null");
    return *pointer;
}

// Handles are numbers that are never used twice, so a stale or mistaken one is always noticed.
class Handles {
public:
    vx_device_h add(std::shared_ptr<Device> device) { return add(devices_, std::move(device)); }
    vx_buffer_h add(Buffer buffer) { return add(buffers_, std::move(buffer)); }

    std::shared_ptr<Device> device(vx_device_h handle, bool remove = false) {
        std::lock_guard lock(mutex_);
        auto found = devices_.find(handle);
        require(found != devices_.end(), "The handle is not that of an open device");
        auto device = found->second;
        if (!remove) return device;
        devices_.erase(found);
        for (auto each = buffers_.begin(); each != buffers_.end();) {
            each = each->second.device == device ? buffers_.erase(each) : std::next(each);
        }
        return device;
    }

    Buffer buffer(vx_buffer_h handle, bool remove = false) {
        std::lock_guard lock(mutex_);
        auto found = buffers_.find(handle);
        require(found != buffers_.end(), "The handle is not that of a live buffer");
        Buffer buffer = found->second;
        if (remove) buffers_.erase(found);
        return buffer;
    }

private:
    template <class Value>
    void *add(std::map<void *, Value> &table, Value value) {
        std::lock_guard lock(mutex_);
        return table.emplace(reinterpret_cast<void *>(++last_), std::move(value)).first->first;
    }

    std::mutex mutex_;
    uintptr_t last_ = 0x7678'0000;
    std::map<void *, std::shared_ptr<Device>> devices_;
    std::map<void *, Buffer> buffers_;
};

// Never destroyed, since a host may close its device in a static destructor.
Handles &handles = *new Handles;

template <class Body>
int guarded(const char *function, Body body) {
    try {
        body();
        return 0;
    } catch (const client::Failure &failure) {
        if (!failure.message.empty()) client::report(function + (": " + failure.message));
    } catch (const std::exception &exception) {
        client::report(function + std::string(": ") + exception.what());
    }
    return -1;
}

Message call(vx_device_h device, const Message &request) {
    return handles.device(device)->server.call(request);
}

void check_flags(int flags) {
    require(!(flags & ~(VX_MEM_READ_WRITE | VX_MEM_PIN_MEMORY)), "Unknown flags " + std::to_string(flags));
}

void check_range(const Buffer &buffer, uint64_t offset, uint64_t size) {
    require(offset <= buffer.size && size <= buffer.size - offset,
            std::to_string(size) + " bytes at offset " + std::to_string(offset) +
                " lie outside the buffer of " + std::to_string(buffer.size) + " bytes");
}

client::Span span_of(const Buffer &buffer, const void *host, uint64_t offset, uint64_t size) {
    require(host, "The host pointer is null");
    check_range(buffer, offset, size);
    return {buffer.address + offset, static_cast<char *>(const_cast<void *>(host)), size};
}

std::string read_file(const char *path) {
    require(path, "The file name is null");
    std::unique_ptr<FILE, int (*)(FILE *)> file(fopen(path, "rb"), fclose);
    std::string contents;
    char block[1 << 14];
    while (size_t count = file ? fread(block, 1, sizeof block, file.get()) : 0) {
        contents.append(block, count);
        require(contents.size() <= LARGEST_FILE, path + std::string(" is larger than the limit of 2 GiB"));
    }
    const char *reason = strerror(errno);
    require(file && !ferror(file.get()), "Cannot read " + std::string(path) + ": " + reason);
    return contents;
}

void upload(vx_device_h handle, const void *data, uint64_t size, vx_buffer_h &result) {
    auto device = handles.device(handle);
    require(data, "The host pointer is null");
    Buffer buffer{device, device->server.call(Message("allocate", size)).number(), size};
    device->server.write({span_of(buffer, data, 0, size)});
    result = handles.add(buffer);
}

void upload_kernel(vx_device_h handle, std::string_view name, std::string_view image, vx_buffer_h &result) {
    auto device = handles.device(handle);
    Message reply = device->server.call(Message("upload_kernel", name, image));
    result = handles.add(Buffer{device, reply.number(), reply.number()});
}

// Needs the device's mutex held.
uint32_t &device_register(Device &device, uint32_t address) {
    require(device.registers.count(address), "There is no configuration register " + std::to_string(address));
    return device.registers[address];
}

void print(std::string_view text, FILE *stream) {
    require(stream, "The stream is null");
    fwrite(text.data(), 1, text.size(), stream);
}

}  // namespace

int vx_dev_open(vx_device_h *result) {
    return guarded(__func__, [&] {
        vx_device_h &handle = output(result);
        auto device = std::make_shared<Device>();
        uint32_t start_address = device->server.call(Message("open")).number();
        device->registers = {{VX_DCR_BASE_STARTUP_ADDR0, start_address},
                             {VX_DCR_BASE_STARTUP_ADDR1, 0},
                             {VX_DCR_BASE_STARTUP_ARG0, 0},
                             {VX_DCR_BASE_STARTUP_ARG1, 0},
                             {VX_DCR_BASE_MPM_CLASS, 0}};
        handle = handles.add(device);
    });
}

int vx_dev_close(vx_device_h handle) {
    return guarded(__func__, [&] {
        auto device = handles.device(handle, true);
        if (device->server.alive()) print(device->server.call(Message("closing_report")).bytes(), stdout);
    });
}

int vx_dev_caps(vx_device_h device, uint32_t id, uint64_t *value) {
    return guarded(__func__, [&] { output(value) = call(device, Message("capability", id)).number(); });
}

int vx_mem_alloc(vx_device_h device, uint64_t size, int flags, vx_buffer_h *result) {
    return guarded(__func__, [&] {
        vx_buffer_h &handle = output(result);
        check_flags(flags);
        handle = handles.add(
            Buffer{handles.device(device), call(device, Message("allocate", size)).number(), size});
    });
}

int vx_mem_reserve(vx_device_h device, uint64_t address, uint64_t size, int flags, vx_buffer_h *result) {
    return guarded(__func__, [&] {
        vx_buffer_h &handle = output(result);
        check_flags(flags);
        call(device, Message("reserve", address, size));
        handle = handles.add(Buffer{handles.device(device), address, size});
    });
}

int vx_mem_free(vx_buffer_h handle) {
    return guarded(__func__, [&] {
        if (!handle) return;
        Buffer buffer = handles.buffer(handle, true);
        buffer.device->server.post(Message("free", buffer.address));
    });
}

int vx_mem_access(vx_buffer_h buffer, uint64_t offset, uint64_t size, int flags) {
    return guarded(__func__, [&] {
        check_range(handles.buffer(buffer), offset, size);
        check_flags(flags);
    });
}

int vx_mem_address(vx_buffer_h buffer, uint64_t *address) {
    return guarded(__func__, [&] { output(address) = handles.buffer(buffer).address; });
}

int vx_mem_info(vx_device_h device, uint64_t *free_bytes, uint64_t *used_bytes) {
    return guarded(__func__, [&] {
        Message reply = call(device, Message("usage"));
        for (uint64_t *result : {free_bytes, used_bytes}) {
            uint64_t bytes = reply.number();
            if (result) *result = bytes;
        }
    });
}

int vx_copy_to_dev(vx_buffer_h handle, const void *host, uint64_t offset, uint64_t size) {
    return guarded(__func__, [&] {
        Buffer buffer = handles.buffer(handle);
        buffer.device->server.write({span_of(buffer, host, offset, size)});
    });
}

int vx_copy_from_dev(void *host, vx_buffer_h handle, uint64_t offset, uint64_t size) {
    return guarded(__func__, [&] {
        Buffer buffer = handles.buffer(handle);
        buffer.device->server.read({span_of(buffer, host, offset, size)});
    });
}

int vx_copy_dev_to_dev(vx_buffer_h target_handle, uint64_t target_offset, vx_buffer_h source_handle,
                       uint64_t source_offset, uint64_t size) {
    return guarded(__func__, [&] {
        Buffer target = handles.buffer(target_handle), source = handles.buffer(source_handle);
        require(target.device == source.device, "The buffers belong to different devices");
        check_range(source, source_offset, size);
        check_range(target, target_offset, size);
        std::string bytes(size, 0);
        source.device->server.read({span_of(source, bytes.data(), source_offset, size)});
        target.device->server.write({span_of(target, bytes.data(), target_offset, size)});
    });
}

int vx_upload_bytes(vx_device_h device, const void *data, uint64_t size, vx_buffer_h *result) {
    return guarded(__func__, [&] { upload(device, data, size, output(result)); });
}

int vx_upload_file(vx_device_h device, const char *path, vx_buffer_h *result) {
    return guarded(__func__, [&] {
        std::string contents = read_file(path);
        upload(device, contents.data(), contents.size(), output(result));
    });
}

int vx_upload_kernel_bytes(vx_device_h device, const void *data, uint64_t size, vx_buffer_h *result) {
    return guarded(__func__, [&] {
        require(data, "The host pointer is null");
        require(size <= LARGEST_FILE, "The kernel is larger than the limit of 2 GiB");
        upload_kernel(device, "The kernel", {static_cast<const char *>(data), size}, output(result));
    });
}

int vx_upload_kernel_file(vx_device_h device, const char *path, vx_buffer_h *result) {
    return guarded(__func__, [&] {
        std::string contents = read_file(path);
        upload_kernel(device, path, contents, output(result));
    });
}

int vx_start(vx_device_h handle, vx_buffer_h kernel_handle, vx_buffer_h arguments_handle) {
    return guarded(__func__, [&] {
        auto device = handles.device(handle);
        Buffer kernel = handles.buffer(kernel_handle), arguments = handles.buffer(arguments_handle);
        require(kernel.device == device && arguments.device == device,
                "The buffer belongs to another device");
        device->server.call(Message("start", kernel.address, arguments.address));
        std::lock_guard lock(device->mutex);
        device->registers[VX_DCR_BASE_STARTUP_ADDR0] = kernel.address;
        device->registers[VX_DCR_BASE_STARTUP_ARG0] = arguments.address;
        device->registers[VX_DCR_BASE_STARTUP_ADDR1] = device->registers[VX_DCR_BASE_STARTUP_ARG1] = 0;
    });
}

int vx_ready_wait(vx_device_h device, uint64_t timeout_milliseconds) {
    return guarded(__func__, [&] { call(device, Message("wait", timeout_milliseconds)); });
}

int vx_dcr_write(vx_device_h handle, uint32_t address, uint32_t value) {
    return guarded(__func__, [&] {
        auto device = handles.device(handle);
        std::lock_guard lock(device->mutex);
        device_register(*device, address) = value;
    });
}

int vx_dcr_read(vx_device_h handle, uint32_t address, uint32_t *value) {
    return guarded(__func__, [&] {
        auto device = handles.device(handle);
        std::lock_guard lock(device->mutex);
        output(value) = device_register(*device, address);
    });
}

int vx_mpm_query(vx_device_h device, uint32_t csr, uint32_t core, uint64_t *value) {
    return guarded(__func__, [&] { output(value) = call(device, Message("counter", csr, core)).number(); });
}

int vx_dump_perf(vx_device_h handle, FILE *stream) {
    return guarded(__func__, [&] { print(call(handle, Message("report")).bytes(), stream); });
}

int vx_check_occupancy(vx_device_h device, uint32_t group_size, uint32_t *local_bytes) {
    return guarded(__func__, [&] {
        uint32_t bytes = call(device, Message("occupancy", group_size)).number();
        if (local_bytes) *local_bytes = bytes;
    });
}
