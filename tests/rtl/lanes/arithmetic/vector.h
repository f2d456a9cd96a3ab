#pragma once

#include <stdint.h>

// One row of a table that numpy fills. `result` and the fields after it are outputs.
struct Vector {
    uint32_t operation, rounding, a, b, c, active, result, flags, cycle;
};
