/* What CUDA's headers need of the launch and the hardware. host/cuda/include/vortex/ declares these. */
#include "item.h"

#define FOR_CUDA __attribute__((always_inline, nodebug))

/* Where the whole block provably comes to it, a meeting of a CUDA warp is a barrier. Elsewhere it is one of
 * the stops of warps.cl. Returns the lanes that may have come. */
SUSPENSION uint __meet_warp(uint slot, uint warps, uint named) {
    meet_warps(slot, warps);
    return ~0u;
}

FOR_CUDA uint __cuda_meet(uint named) {
    const struct item *item = __cooperating_item();
    (void)__local_index();  /* warps.cl needs the block as one row */
    return __meet_warp(item->slot, item->launch->group_warps, named);
}

FOR_CUDA uint __cuda_thread_rank(void) { return __local_index(); }
FOR_CUDA uint __cuda_lane(void) { return __local_index() % 32; }

/* For a GPU of 32 lanes. The order of the blocks keeps lanes together, so these wait for nobody. A small
 * block has a segment of a warp. */
FOR_CUDA uint __cuda_native_shuffle(uint value, uint lane) {
    return shuffle_by(value, __cooperating_item()->launch->shuffle_control | lane);
}

FOR_CUDA uint __cuda_native_ballot(uint predicate) {
    launch_t launch = __cooperating_item()->launch;
    uint first = CSR(THREAD_ID) & -(1 << launch->lane_bits);
    return (ballot(predicate) & sub_group_lanes(launch, __local_index(), launch->group_items)) >> first;
}

FOR_CUDA void __cuda_native_meet(void) {
    (void)__local_index();
    __asm__ volatile("" ::: "memory");
}

/* For a kernel that is folded onto fewer lanes. Each starts with this, so that its blocks get whole warps. */
FOR_CUDA void __cuda_folded_order(void) {
    (void)__cooperating_item();
    __asm__ volatile("" ::: "memory");
}

FOR_CUDA void __cuda_folded_gather(void) { sync_lanes(); }
FOR_CUDA uint __cuda_folded_shuffle(uint value, uint control) { return shuffle_by(value, control); }
FOR_CUDA uint __cuda_folded_ballot(uint predicate) { return ballot(predicate); }

/* As `__pointer_high`, but with no need of the work-item, which a virtual function could not be given. */
FOR_CUDA uint __cuda_pointer_high(uint low) { return low ? ((launch_t)CSR(MSCRATCH))->pointer_high : 0; }

FOR_CUDA ulong __cuda_cycles(void) {
    uint high, low, high_after;
    __asm__ volatile(VX_TEXT(csrr %0, VX_CSR_MCYCLE_H; csrr %1, VX_CSR_MCYCLE; csrr %2, VX_CSR_MCYCLE_H)
                     : "=r"(high), "=r"(low), "=r"(high_after));
    return (ulong)(low >> 31 ? high : high_after) << 32 | low;
}

/* An illegal instruction. */
FOR_CUDA void __cuda_trap(void) { __asm__ volatile("fence; .word 0" ::: "memory"); }
