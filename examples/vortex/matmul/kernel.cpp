#include <vx_spawn.h>

#include "common.h"

// A block computes one tile of the product. Each of its threads fetches one element of each input tile.
static void multiply(kernel_arg_t *__UNIFORM__ arg) {
    auto a = reinterpret_cast<const float *>(arg->a);
    auto b = reinterpret_cast<const float *>(arg->b);
    const uint32_t size = arg->size, tile = arg->tile;
    auto a_tile = static_cast<float *>(__local_mem(2 * tile * tile * sizeof(float)));
    auto b_tile = a_tile + tile * tile;

    const uint32_t x = threadIdx.x, y = threadIdx.y;
    const uint32_t column = blockIdx.x * tile + x, row = blockIdx.y * tile + y;
    float sum = 0;
    for (uint32_t start = 0; start < size; start += tile) {
        a_tile[y * tile + x] = a[row * size + start + x];
        b_tile[y * tile + x] = b[(start + y) * size + column];
        __syncthreads();
        for (uint32_t k = 0; k < tile; k++) sum += a_tile[y * tile + k] * b_tile[k * tile + x];
        __syncthreads();
    }
    reinterpret_cast<float *>(arg->product)[row * size + column] = sum;
}

int main() {
    auto arg = reinterpret_cast<kernel_arg_t *>(csr_read(VX_CSR_MSCRATCH));
    const uint32_t grid[] = {arg->size / arg->tile, arg->size / arg->tile}, block[] = {arg->tile, arg->tile};
    return vx_spawn_threads(2, grid, block, (vx_kernel_func_cb)multiply, arg);
}
