/* What the loops that deal out work share. The compiler inlines one loop, and the kernel, into each entry. */
#pragma once
#include "item.h"

#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable

#define LOOP __attribute__((always_inline, noreturn))

/* Loads the arguments and calls the kernel. */
typedef void (*invoke_t)(const struct item *, launch_t);

_Static_assert(sizeof(struct descriptor) <= ARGUMENTS_OFFSET, "");
_Static_assert(__builtin_offsetof(struct descriptor, warps) == DESCRIPTOR_WARPS, "");

INLINE uint core_thread(void) { return CSR(WARP_ID) * CSR(NUM_THREADS) + CSR(THREAD_ID); }

/* The first of this thread's units, a round apart, that lies outside the range. */
INLINE uint end_of_units(launch_t launch, uint first) {
    return first + launch->whole_units + (first < launch->last_units ? launch->round_units : 0);
}

/* Splits an index into three coordinates, x first. */
INLINE void unravel(uint *ids, uint index, constant uint *x, constant uint *y) {
    ids[0] = take_digit(&index, x);
    ids[1] = take_digit(&index, y);
    ids[2] = index;
}
