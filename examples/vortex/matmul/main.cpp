// Multiplies two matrices, tile by tile through local memory.
#include "../host.h"
#include "common.h"

int main() {
    vx_device_h device;
    CHECK(vx_dev_open(&device));

    const uint32_t size = 12;
    uint32_t tile = 4, local_bytes;
    while (tile * tile > threads_in_core(device)) tile /= 2;
    CHECK(vx_check_occupancy(device, tile * tile, &local_bytes));
    CHECK(local_bytes < 2 * tile * tile * sizeof(float));

    // Small whole numbers, so that every sum is exact.
    std::vector<float> a(size * size), b(size * size), product(size * size);
    for (uint32_t i = 0; i < size * size; i++) a[i] = i % 7 - 3.0f, b[i] = i % 11 - 5.0f;
    vx_buffer_h result = upload(device, product);
    run(device, kernel_arg_t{address_of(upload(device, a)), address_of(upload(device, b)), address_of(result),
                             size, tile});
    download(result, product);

    int errors = 0;
    for (uint32_t row = 0; row < size; row++) {
        for (uint32_t column = 0; column < size; column++) {
            float sum = 0;
            for (uint32_t k = 0; k < size; k++) sum += a[row * size + k] * b[k * size + column];
            errors += product[row * size + column] != sum;
        }
    }
    return conclude(device, errors);
}
