// Loops, a switch, recursion and calls through pointers, all divergent, with no split or join.
#include "../host.h"
#include "common.h"

int main() {
    vx_device_h device;
    CHECK(vx_dev_open(&device));

    const uint32_t count = 50;
    std::vector<uint32_t> results(count);
    vx_buffer_h buffer = upload(device, results);
    run(device, kernel_arg_t{address_of(buffer), count});
    download(buffer, results);

    int errors = 0;
    for (uint32_t n = 0; n < count; n++) errors += results[n] != compute(n);
    return conclude(device, errors);
}
