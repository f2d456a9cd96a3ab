// Devices: opening one, and asking about it.
#include <VX_types.h>

#include "objects.h"

using namespace vortex;

std::atomic<uint32_t> &Device::configuration_register(uint32_t address) {
    require(registers.count(address),
            "There is no configuration register " + std::to_string(address) +
                ": this GPU has no DXA, tensor or graphics unit, and takes launches through vx_launch_info_t",
            "unsupported");
    return registers.at(address);
}

vx_result_t vx_device_count(uint32_t *count) {
    return guarded(__func__, [&] { output(count) = 1; });
}

vx_result_t vx_device_open(uint32_t index, vx_device_h *result) {
    return guarded(__func__, [&] {
        vx_device_h &handle = output(result);
        require(index == 0, "The only device is number 0, not " + std::to_string(index));
        auto device = std::make_shared<Device>();
        for (uint32_t each = VX_DCR_BASE_STATE_BEGIN; each < VX_DCR_BASE_STATE_END; each++)
            device->registers[each] = 0;
        device->registers[VX_DCR_BASE_STARTUP_ADDR0] = device->server.call(Message("open")).number();
        handle = handles::add(device);
    });
}

vx_result_t vx_device_retain(vx_device_h device) { return handles::count<Device>(__func__, device, +1); }
vx_result_t vx_device_release(vx_device_h device) { return handles::count<Device>(__func__, device, -1); }

vx_result_t vx_device_query(vx_device_h device, uint32_t id, uint64_t *value) {
    return guarded(__func__, [&] { output(value) = handles::get<Device>(device)->capability(id); });
}

vx_result_t vx_device_memory_info(vx_device_h device, uint64_t *free_bytes, uint64_t *used_bytes) {
    return guarded(__func__, [&] {
        Message reply = handles::get<Device>(device)->server.call(Message("usage"));
        for (uint64_t *result : {free_bytes, used_bytes}) {
            uint64_t bytes = reply.number();
            if (result) *result = bytes;
        }
    });
}

vx_result_t vx_device_mpm_query(vx_device_h device, uint32_t, uint32_t csr, uint32_t core, uint64_t *value) {
    return guarded(__func__, [&] {
        output(value) = handles::get<Device>(device)->server.call(Message("counter", csr, core)).number();
    });
}

vx_result_t vx_device_dump_perf(vx_device_h device, FILE *stream) {
    return guarded(__func__, [&] {
        Message reply = handles::get<Device>(device)->server.call(Message("report"));
        fputs(reply.text().c_str(), stream ? stream : stdout);
    });
}

vx_result_t vx_device_max_occupancy_grid(vx_device_h handle, uint32_t dimensions, const uint32_t *sizes,
                                         uint32_t *grid, uint32_t *block) {
    return guarded(__func__, [&] {
        auto device = handles::get<Device>(handle);
        require(1 <= dimensions && dimensions <= 3, "A grid has 1 to 3 dimensions");
        require(sizes && grid && block, "A pointer is null");
        uint64_t lanes = device->capability(VX_CAPS_NUM_THREADS),
                 warps = device->capability(VX_CAPS_NUM_WARPS);
        uint64_t sides[] = {dimensions == 1 ? lanes * warps : lanes, warps, 1};
        for (uint32_t axis = 0; axis < dimensions; axis++) {
            grid[axis] = (sizes[axis] + sides[axis] - 1) / sides[axis];
            block[axis] = sides[axis];
        }
    });
}
