#pragma once
#include <stdint.h>

// Addresses are 64 bits wide, and come first, so that the host and the GPU lay this out alike.
struct kernel_arg_t {
    uint64_t a, b, sum;
    uint32_t count;
};
