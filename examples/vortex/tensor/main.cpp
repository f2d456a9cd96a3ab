// Vortex 3.0's tensor interface: a product of matrices, on the matrix unit if the GPU has one.
#include <tensor_cfg.h>
#include <vortex2.h>

#include "../host.h"
#include "common.h"

using namespace vortex::tensor;
using Tiles = wmma_config_t<TILE_THREADS, int8, int32>;

int main() {
    const uint32_t size = 64;
    std::vector<int8_t> a(size * size), b(size * size);
    std::vector<int32_t> c(size * size);
    for (uint32_t n = 0; n < size * size; n++) a[n] = rand(), b[n] = rand();

    vx_device_h device;
    vx_queue_h queue;
    vx_module_h module;
    CHECK(vx_device_open(0, &device));
    uint64_t flags;
    CHECK(vx_device_query(device, VX_CAPS_ISA_FLAGS, &flags) || !(flags & VX_ISA_EXT_TCU));
    CHECK(vx_queue_create(device, nullptr, &queue));
    CHECK(vx_module_load_file(device, "kernel.vxbin", &module));

    vx_buffer_h product = upload(device, c);
    uint64_t first = address_of(upload(device, a)), second = address_of(upload(device, b));
    Arguments arguments{first, second, address_of(product), size};
    vx_launch_info_t launch{};
    launch.struct_size = sizeof launch, launch.args_host = &arguments, launch.args_size = sizeof arguments;
    launch.ndim = 2;
    launch.grid_dim[0] = size / Tiles::tileN, launch.grid_dim[1] = size / Tiles::tileM;
    launch.block_dim[0] = TILE_THREADS, launch.block_dim[1] = 1;
    CHECK(vx_module_get_kernel(module, "main", &launch.kernel));
    vx_event_h done;
    CHECK(vx_enqueue_launch(queue, &launch, 0, nullptr, &done));
    CHECK(vx_event_wait_value(done, 1, VX_TIMEOUT_INFINITE));
    download(product, c);

    int errors = 0;
    for (uint32_t n = 0; n < size * size; n++) {
        for (uint32_t k = 0; k < size; k++) c[n] -= a[n / size * size + k] * b[k * size + n % size];
        errors += c[n] != 0;
    }
    return conclude(device, errors);
}
