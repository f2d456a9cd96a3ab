// Adds two vectors, with a thread for each element.
#include "../host.h"
#include "common.h"

int main() {
    const uint32_t count = 100;
    const uint64_t bytes = count * sizeof(float);
    std::vector<float> a(count), b(count), sum(count);
    for (uint32_t i = 0; i < count; i++) a[i] = 0.25f * i, b[i] = 1000.0f / (i + 1);

    vx_device_h device;
    CHECK(vx_dev_open(&device));

    vx_buffer_h a_buffer, b_buffer, sum_buffer;
    CHECK(vx_mem_alloc(device, bytes, VX_MEM_READ, &a_buffer));
    CHECK(vx_mem_alloc(device, bytes, VX_MEM_READ, &b_buffer));
    CHECK(vx_mem_alloc(device, bytes, VX_MEM_WRITE, &sum_buffer));
    CHECK(vx_copy_to_dev(a_buffer, a.data(), 0, bytes));
    CHECK(vx_copy_to_dev(b_buffer, b.data(), 0, bytes));

    kernel_arg_t arguments = {};
    arguments.count = count;
    CHECK(vx_mem_address(a_buffer, &arguments.a));
    CHECK(vx_mem_address(b_buffer, &arguments.b));
    CHECK(vx_mem_address(sum_buffer, &arguments.sum));

    vx_buffer_h kernel_buffer, argument_buffer;
    CHECK(vx_upload_kernel_file(device, "kernel.vxbin", &kernel_buffer));
    CHECK(vx_upload_bytes(device, &arguments, sizeof arguments, &argument_buffer));
    CHECK(vx_start(device, kernel_buffer, argument_buffer));
    CHECK(vx_ready_wait(device, VX_MAX_TIMEOUT));
    CHECK(vx_copy_from_dev(sum.data(), sum_buffer, 0, bytes));

    int errors = 0;
    for (uint32_t i = 0; i < count; i++) errors += sum[i] != a[i] + b[i];
    for (vx_buffer_h buffer : {a_buffer, b_buffer, sum_buffer, kernel_buffer, argument_buffer}) {
        CHECK(vx_mem_free(buffer));
    }
    return conclude(device, errors);
}
