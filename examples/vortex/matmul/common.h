#pragma once
#include <stdint.h>

struct kernel_arg_t {
    uint64_t a, b, product;
    // The sides of the matrices and of a tile.
    uint32_t size, tile;
};
