// The functions of vortex.h, which need no queue.
#include <VX_types.h>

#include "queue.h"

using namespace vortex;

// The status of a call of vortex2.h, whose message then names the function at hand.
#define STATUS_OF(call) (Caller(__func__), (call) == VX_SUCCESS ? 0 : -1)

namespace {

int status_of(const char *function, const std::function<void()> &body) {
    return guarded(function, body) == VX_SUCCESS ? 0 : -1;
}

void upload(vx_device_h handle, std::string_view data, vx_buffer_h &result) {
    auto device = handles::get<Device>(handle);
    uint64_t address = device->server.call(Message("allocate", data.size())).number();
    auto buffer = std::make_shared<Buffer>(device, address, data.size());
    device->server.write({buffer->span(data.data(), 0, data.size())});
    result = handles::add(buffer);
}

void upload_kernel(vx_device_h handle, std::string_view name, std::string_view image, vx_buffer_h &result) {
    auto device = handles::get<Device>(handle);
    Message reply = device->server.call(Message("upload_kernel", name, image));
    uint64_t address = reply.number();
    result = handles::add(std::make_shared<Buffer>(device, address, reply.number()));
}

// Returns the local memory that each block has, if a core runs as many as its warps allow.
uint32_t occupancy(vx_device_h device, uint32_t group_size, uint32_t local_bytes) {
    return handles::get<Device>(device)->server.call(Message("occupancy", group_size, local_bytes)).number();
}

}  // namespace

int vx_dev_open(vx_device_h *device) { return STATUS_OF(vx_device_open(0, device)); }

int vx_dev_close(vx_device_h handle) {
    return status_of(__func__, [&] {
        auto device = handles::get<Device>(handle);
        device->closed = true;
        wake_queues();
        // First, since it ends the kernel that a queue may be waiting for.
        vx_result_t result = guarded("vx_dev_close", [&] {
            if (device->server.alive()) fputs(device->server.call(Message("close")).text().c_str(), stdout);
        });
        handles::remove_all(*device);
        if (result != VX_SUCCESS) throw result;
    });
}

int vx_dev_caps(vx_device_h device, uint32_t id, uint64_t *value) {
    int status = STATUS_OF(vx_device_query(device, id, value));
    // A program for 2.x would take this to promise the instructions of Vortex's own tensor cores.
    if (!status && id == VX_CAPS_ISA_FLAGS) *value &= ~VX_ISA_EXT_TCU;
    return status;
}

int vx_mem_alloc(vx_device_h device, uint64_t size, int flags, vx_buffer_h *buffer) {
    return STATUS_OF(vx_buffer_create(device, size, flags, buffer));
}

int vx_mem_reserve(vx_device_h device, uint64_t address, uint64_t size, int flags, vx_buffer_h *buffer) {
    return STATUS_OF(vx_buffer_reserve(device, address, size, flags, buffer));
}

int vx_mem_free(vx_buffer_h buffer) { return buffer ? STATUS_OF(vx_buffer_release(buffer)) : 0; }

int vx_mem_access(vx_buffer_h buffer, uint64_t offset, uint64_t size, int flags) {
    return STATUS_OF(vx_buffer_access(buffer, offset, size, flags));
}

int vx_mem_address(vx_buffer_h buffer, uint64_t *address) {
    return STATUS_OF(vx_buffer_address(buffer, address));
}

int vx_mem_info(vx_device_h device, uint64_t *free_bytes, uint64_t *used_bytes) {
    return STATUS_OF(vx_device_memory_info(device, free_bytes, used_bytes));
}

int vx_copy_to_dev(vx_buffer_h handle, const void *host, uint64_t offset, uint64_t size) {
    return status_of(__func__, [&] {
        auto buffer = handles::get<Buffer>(handle);
        buffer->device->server.write({buffer->span(host, offset, size)});
    });
}

int vx_copy_from_dev(void *host, vx_buffer_h handle, uint64_t offset, uint64_t size) {
    return status_of(__func__, [&] {
        auto buffer = handles::get<Buffer>(handle);
        buffer->device->server.read({buffer->span(host, offset, size)});
    });
}

int vx_copy_dev_to_dev(vx_buffer_h target_handle, uint64_t target_offset, vx_buffer_h source_handle,
                       uint64_t source_offset, uint64_t size) {
    return status_of(__func__, [&] {
        auto target = handles::get<Buffer>(target_handle);
        auto source = handles::get<Buffer>(source_handle, target->device);
        copy(*target->device, {{target->locate(target_offset, size), nullptr, size}},
             {{source->locate(source_offset, size), nullptr, size}});
    });
}

int vx_upload_bytes(vx_device_h device, const void *data, uint64_t size, vx_buffer_h *result) {
    return status_of(__func__, [&] { upload(device, file_in_memory(data, size), output(result)); });
}

int vx_upload_file(vx_device_h device, const char *path, vx_buffer_h *result) {
    return status_of(__func__, [&] { upload(device, read_file(path), output(result)); });
}

int vx_upload_kernel_bytes(vx_device_h device, const void *data, uint64_t size, vx_buffer_h *result) {
    return status_of(
        __func__, [&] { upload_kernel(device, "The kernel", file_in_memory(data, size), output(result)); });
}

int vx_upload_kernel_file(vx_device_h device, const char *path, vx_buffer_h *result) {
    return status_of(__func__, [&] {
        std::string contents = read_file(path);
        upload_kernel(device, path, contents, output(result));
    });
}

int vx_start(vx_device_h handle, vx_buffer_h kernel_handle, vx_buffer_h arguments_handle) {
    return status_of(__func__, [&] {
        auto device = handles::get<Device>(handle);
        uint64_t kernel = handles::get<Buffer>(kernel_handle, device)->address;
        uint64_t arguments = handles::get<Buffer>(arguments_handle, device)->address;
        device->server.call(Message("start", kernel, arguments));
        device->configuration_register(VX_DCR_BASE_STARTUP_ADDR0) = kernel;
        device->configuration_register(VX_DCR_BASE_STARTUP_ADDR1) = 0;
        device->configuration_register(VX_DCR_BASE_STARTUP_ARG0) = arguments;
        device->configuration_register(VX_DCR_BASE_STARTUP_ARG1) = 0;
    });
}

int vx_ready_wait(vx_device_h device, uint64_t timeout_milliseconds) {
    return status_of(
        __func__, [&] { handles::get<Device>(device)->server.call(Message("wait", timeout_milliseconds)); });
}

int vx_dcr_write(vx_device_h device, uint32_t address, uint32_t value) {
    return status_of(__func__,
                     [&] { handles::get<Device>(device)->configuration_register(address) = value; });
}

int vx_dcr_read(vx_device_h device, uint32_t address, uint32_t *value) {
    return status_of(__func__,
                     [&] { output(value) = handles::get<Device>(device)->configuration_register(address); });
}

int vx_dcr_read_3(vx_device_h device, uint32_t address, uint32_t, uint32_t *value) {
    return vx_dcr_read(device, address, value);
}

int vx_mpm_query(vx_device_h device, uint32_t csr, uint32_t core, uint64_t *value) {
    return STATUS_OF(vx_device_mpm_query(device, 0, csr, core, value));
}

int vx_mpm_query_3(vx_device_h device, uint32_t, uint32_t csr, uint32_t core, uint64_t *value) {
    return vx_mpm_query(device, csr, core, value);
}

int vx_dump_perf(vx_device_h device, FILE *stream) { return STATUS_OF(vx_device_dump_perf(device, stream)); }

int vx_check_occupancy(vx_device_h device, uint32_t group_size, uint32_t *local_bytes) {
    return status_of(__func__, [&] {
        uint32_t bytes = occupancy(device, group_size, 0);
        if (local_bytes) *local_bytes = bytes;
    });
}

int vx_check_occupancy_3(vx_device_h device, uint32_t group_size, uint32_t local_bytes) {
    return status_of("vx_check_occupancy", [&] { occupancy(device, group_size, local_bytes); });
}

int vx_max_occupancy_grid(vx_device_h device, uint32_t dimensions, const uint32_t *sizes, uint32_t *grid,
                          uint32_t *block) {
    return STATUS_OF(vx_device_max_occupancy_grid(device, dimensions, sizes, grid, block));
}
