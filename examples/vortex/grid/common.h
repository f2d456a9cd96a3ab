#pragma once
#include <stdint.h>

struct kernel_arg_t {
    uint64_t visits;
    uint32_t grid[3], block[3];
};
