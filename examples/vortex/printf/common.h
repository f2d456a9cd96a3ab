#pragma once
#include <stdint.h>

struct kernel_arg_t {
    uint64_t greeting;
    uint32_t count;
};
