// C = A B in int8, with a block for each tile of C. All three are stored by rows.
#include <vx_spawn2.h>
#include <vx_tensor.h>

#include "common.h"

using namespace vortex::tensor;
using Tiles = wmma_context<TILE_THREADS, int8, int32>;

__kernel void kernel_main(const Arguments *arguments) {
    uint32_t size = arguments->size, row = blockIdx.y * Tiles::tileM, column = blockIdx.x * Tiles::tileN;
    Tiles::fragment_a a;
    Tiles::fragment_b b;
    Tiles::fragment_acc sums;
    Tiles::fill_fragment(sums, 0);
    for (uint32_t k = 0; k < size; k += Tiles::tileK) {
        Tiles::load_matrix_sync(a, reinterpret_cast<int8_t *>(arguments->a) + row * size + k, size);
        Tiles::load_matrix_sync(b, reinterpret_cast<int8_t *>(arguments->b) + k * size + column, size);
        Tiles::mma_sync(sums, a, b, sums);
    }
    Tiles::store_matrix_sync(reinterpret_cast<int32_t *>(arguments->c) + row * size + column, sums, size);
}
