/* What the built-in functions know about the work-item that calls them. */
#pragma once

#include "descriptor.h"
#include "hardware.h"

#define BUILTIN __attribute__((overloadable, always_inline, nodebug))

typedef constant struct descriptor *launch_t;

/* The loops fill in every field. After inlining, the optimiser keeps those that the kernel reads. */
struct item {
    launch_t launch;
    uint global_id[3], local_id[3], group_id[3];

    /* Only where items cooperate. */
    uint local_index;
    uint barrier, group_warps;
    uint sub_group_lanes;
    bool in_context;
};

/* The compiler gives each function that depends on one of these a hidden parameter, which they return.
 * A kernel that reaches the second gets whole groups scheduled together. */
const struct item *__work_item(void);
const struct item *__cooperating_item(void);

/* Runs the warp's other contexts, and returns when the whole group has done the same. */
void __yield(void);

/* Exact for dividends below 2^31. */
INLINE uint quotient(uint dividend, constant uint *divisor) {
    return (uint)((ulong)(dividend << 1) * divisor[1] >> 32) >> divisor[2];
}

/* Takes the lowest digit off a number. */
INLINE uint take_digit(uint *number, constant uint *base) {
    uint rest = quotient(*number, base), digit = *number - rest * base[0];
    *number = rest;
    return digit;
}
