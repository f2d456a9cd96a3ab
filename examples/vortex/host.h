// What the examples' host programs share. vecadd/main.cpp makes the same calls one by one.
#pragma once

#include <vortex.h>

#include <cstdlib>
#include <vector>

#define CHECK(call)                                \
    do {                                           \
        if ((call) != 0) {                         \
            fprintf(stderr, "%s failed\n", #call); \
            exit(1);                               \
        }                                          \
    } while (0)

template <class Item>
vx_buffer_h upload(vx_device_h device, const std::vector<Item> &items) {
    vx_buffer_h buffer;
    CHECK(vx_upload_bytes(device, items.data(), items.size() * sizeof(Item), &buffer));
    return buffer;
}

template <class Item>
void download(vx_buffer_h buffer, std::vector<Item> &items) {
    CHECK(vx_copy_from_dev(items.data(), buffer, 0, items.size() * sizeof(Item)));
}

inline uint64_t address_of(vx_buffer_h buffer) {
    uint64_t address;
    CHECK(vx_mem_address(buffer, &address));
    return address;
}

inline uint32_t threads_in_core(vx_device_h device) {
    uint64_t warps, lanes;
    CHECK(vx_dev_caps(device, VX_CAPS_NUM_WARPS, &warps));
    CHECK(vx_dev_caps(device, VX_CAPS_NUM_THREADS, &lanes));
    return warps * lanes;
}

// Runs the kernel.vxbin of the working directory to its end.
template <class Arguments>
void run(vx_device_h device, const Arguments &arguments) {
    vx_buffer_h kernel, block;
    CHECK(vx_upload_kernel_file(device, "kernel.vxbin", &kernel));
    CHECK(vx_upload_bytes(device, &arguments, sizeof arguments, &block));
    CHECK(vx_start(device, kernel, block));
    CHECK(vx_ready_wait(device, VX_MAX_TIMEOUT));
    CHECK(vx_mem_free(block));
    CHECK(vx_mem_free(kernel));
}

// Closes the device, and gives the program's exit status.
inline int conclude(vx_device_h device, int errors) {
    CHECK(vx_dev_close(device));
    errors ? printf("FAILED: %d wrong results\n", errors) : printf("PASSED\n");
    return errors != 0;
}
