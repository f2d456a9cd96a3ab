// Grids that fill neither the lanes, the warps nor the cores evenly. Each thread must run once, and no other.
#include "../host.h"
#include "common.h"

int main() {
    vx_device_h device;
    CHECK(vx_dev_open(&device));

    const uint32_t guard_words = 64, most = threads_in_core(device);
    const kernel_arg_t launches[] = {
        {0, {1, 1, 1}, {1, 1, 1}},
        {0, {67, 1, 1}, {1, 1, 1}},
        {0, {5, 3, 3}, {1, 1, 1}},
        {0, {7, 1, 2}, {1, most < 3 ? 1u : 3u, 1}},
        {0, {3, 1, 1}, {most < 2 ? 1 : most - 1, 1, 1}},
    };
    int errors = 0;
    for (kernel_arg_t launch : launches) {
        uint32_t threads = 1;
        for (int axis = 0; axis < 3; axis++) threads *= launch.grid[axis] * launch.block[axis];
        std::vector<uint32_t> visits(threads + guard_words);
        vx_buffer_h buffer = upload(device, visits);
        launch.visits = address_of(buffer);
        run(device, launch);
        download(buffer, visits);
        CHECK(vx_mem_free(buffer));
        for (uint32_t i = 0; i < visits.size(); i++) errors += visits[i] != (i < threads);
    }
    return conclude(device, errors);
}
