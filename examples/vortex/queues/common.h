#pragma once
#include <stdint.h>

// Addresses have 64 bits, so that the host and the GPU lay the structure out alike.
struct Arguments {
    uint64_t values, total;
    uint32_t count;
};
