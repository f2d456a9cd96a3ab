// Every thread prints a line. Lines arrive whole, in the order in which they end.
#include "../host.h"
#include "common.h"

int main() {
    vx_device_h device;
    CHECK(vx_dev_open(&device));

    const char greeting[] = "Hello";
    vx_buffer_h buffer;
    CHECK(vx_upload_bytes(device, greeting, sizeof greeting, &buffer));
    printf("The GPU says:\n");
    run(device, kernel_arg_t{address_of(buffer), 10});
    return conclude(device, 0);
}
