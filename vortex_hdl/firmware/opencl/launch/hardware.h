/* The GPU's own instructions. */
#pragma once
#include <VX_types.h>
#include <vx_instructions.h>

/* Without debug information of its own, inlined code is charged to the line that called it. */
#define INLINE static inline __attribute__((always_inline, nodebug))

/* The compiler knows these by name: each is a place where an item may have to let others run. */
#define SUSPENSION __attribute__((noinline, nodebug))

/* For a CSR that never changes. */
#define CSR(name) ({ uint value_; __asm__(VX_TEXT(csrr %0, VX_CSR_##name) : "=r"(value_)); value_; })

INLINE void sync_lanes(void) { __asm__ volatile(VX_TEXT(VX_SYNC()) ::: "memory"); }

SUSPENSION void __meet_lanes(void) { sync_lanes(); }

/* Waits for the other lanes, and returns those that came to this same place. */
INLINE uint lanes_that_meet(void) {
    uint lanes;
    sync_lanes();
    __asm__ volatile(VX_TEXT(csrr %0, VX_CSR_ACTIVE_THREADS) : "=r"(lanes) :: "memory");
    return lanes;
}

INLINE void meet_warps(uint barrier, uint warps) {
    __asm__ volatile(VX_TEXT(VX_BAR(%0, %1)) :: "r"(barrier), "r"(warps) : "memory");
}

INLINE __attribute__((noreturn)) void stop_lanes(void) {
    __asm__ volatile(VX_TEXT(VX_TMC(x0)) ::: "memory");
    __builtin_unreachable();
}

/* Lanes that come early take part in each `sync` and barrier that the others still have before them. */
INLINE void gather_lanes(uint lanes) {
    while ((lanes_that_meet() & lanes) != lanes) {}
}

/* Votes and shuffles see only the current path, so the lanes must meet first. */
INLINE uint ballot(bool predicate) {
    uint lanes;
    __asm__ volatile(VX_TEXT(VX_VOTE_BALLOT(%0, %1)) : "=r"(lanes) : "r"((uint)predicate));
    return lanes;
}

INLINE uint shuffle_by(uint value, uint control) {
    uint result;
    __asm__ volatile(VX_TEXT(VX_SHFL_IDX(%0, %1, %2)) : "=r"(result) : "r"(value), "r"(control));
    return result;
}

#define SHUFFLE(name, value, control) ({ \
    uint result_; \
    __meet_lanes(); \
    __asm__ volatile(VX_TEXT(VX_##name(%0, %1, %2)) : "=r"(result_) : "r"(value), "r"(control)); \
    result_; \
})
