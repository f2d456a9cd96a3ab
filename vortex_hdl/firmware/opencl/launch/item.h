/* What the built-in functions know about the work-item that calls them. */
#pragma once
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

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
    uint slot;
    /* Whether a warp may end while others have barriers before them. See `end_group`. */
    uint may_leave;

    /* Only in a kernel of Vortex 3.0, which sets it: its thread-local variables. */
    char *variables;
};

_Static_assert(sizeof(struct item) <= ITEM_BYTES, "");

/* The compiler gives each function that depends on one of these a hidden parameter, which they return.
 * A kernel that reaches the second gets whole groups scheduled together. */
const struct item *__work_item(void);
const struct item *__cooperating_item(void);

/* The item's position in its group. A kernel that reaches this depends on all three dimensions. */
__attribute__((always_inline, nodebug)) uint __local_index(void) { return __cooperating_item()->local_index; }

INLINE void meet_slot(uint slot, uint warps, bool may_leave) {
    meet_warps(slot, warps);
    if (may_leave)
        meet_warps(slot, warps);
}

SUSPENSION void __barrier(uint slot, uint warps, uint may_leave) { meet_slot(slot, warps, may_leave); }

/* The compiler ends each trip of a loop that waits on memory with this. */
SUSPENSION void __wait(void) { __asm__ volatile(VX_TEXT(VX_YIELD()) ::: "memory"); }

/* The lanes that a sub-group has, if it holds the one at `index` of `count` items. */
INLINE uint sub_group_lanes(launch_t launch, uint index, uint count) {
    uint width = 1 << launch->lane_bits, left = count - (index & -width);
    return ~0u >> (32 - (left < width ? left : width)) << (CSR(THREAD_ID) & -width);
}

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
