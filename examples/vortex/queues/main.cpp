// Vortex 3.0's host API: a module of two kernels, a queue that runs them in order, and an event to wait for.
#include <vortex2.h>

#include <numeric>

#include "../host.h"
#include "common.h"

int main() {
    const uint32_t count = 100, zero = 0;
    std::vector<uint32_t> values(count);
    std::iota(values.begin(), values.end(), 1);

    vx_device_h device;
    vx_queue_h queue;
    vx_module_h module;
    CHECK(vx_device_open(0, &device));
    CHECK(vx_queue_create(device, nullptr, &queue));
    CHECK(vx_module_load_file(device, "kernel.vxbin", &module));

    vx_buffer_h values_buffer, total_buffer;
    CHECK(vx_buffer_create(device, 4 * count, VX_MEM_READ_WRITE, &values_buffer));
    CHECK(vx_buffer_create(device, 4, VX_MEM_READ_WRITE, &total_buffer));
    CHECK(vx_enqueue_write(queue, values_buffer, 0, values.data(), 4 * count, 0, nullptr, nullptr));
    CHECK(vx_enqueue_fill_buffer(queue, total_buffer, 0, 4, &zero, 4, 0, nullptr, nullptr));

    Arguments arguments{address_of(values_buffer), address_of(total_buffer), count};
    vx_launch_info_t launch{};
    launch.struct_size = sizeof launch;
    launch.args_host = &arguments;
    launch.args_size = sizeof arguments;
    launch.ndim = 1;
    CHECK(vx_device_max_occupancy_grid(device, 1, &count, launch.grid_dim, launch.block_dim));
    launch.lmem_size = 4 * launch.block_dim[0];
    for (const char *name : {"square", "sum"}) {
        CHECK(vx_module_get_kernel(module, name, &launch.kernel));
        CHECK(vx_enqueue_launch(queue, &launch, 0, nullptr, nullptr));
        CHECK(vx_kernel_release(launch.kernel));
    }

    uint32_t total = 0;
    vx_event_h read;
    CHECK(vx_enqueue_read(queue, &total, total_buffer, 0, 4, 0, nullptr, &read));
    CHECK(vx_event_wait_value(read, 1, VX_TIMEOUT_INFINITE));
    printf("The squares of 1 to %u sum to %u\n", count, total);
    return conclude(device, total != count * (count + 1) * (2 * count + 1) / 6);
}
