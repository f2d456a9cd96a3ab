/* The loops of a kernel whose items cooperate. A core's threads are divided into slots, and each slot runs
 * one group after another. */
#include "loops.h"

/* Plays a thread's items of a group that is larger than the core. The compiler's `Share` has the meanings. */
typedef void (*player_t)(launch_t launch, char *context, uint context_step, uint context_row_step, uint group,
                         uint slot, uint lanes, uint item, uint item_step, uint item_end, uint row,
                         uint row_step, uint row_end);

/* As take_digit, for the numbers below 1,024. In a loop the product becomes a sum. */
INLINE uint take_small_digit(uint *number, constant uint *base) {
    uint rest = *number * ((base[1] >> (11 + base[2])) + 1) >> 20, digit = *number - rest * base[0];
    *number = rest;
    return digit;
}

INLINE void place_in_group(struct item *item, uint dimension, uint local_id, uint local_size) {
    uint first = item->group_id[dimension] * local_size + item->launch->global_offset[dimension];
    item->local_id[dimension] = local_id;
    item->global_id[dimension] = first + local_id;
}

/* A row runs along the last dimension whose ids the kernel asks for, so that what it computes from them moves
 * by a fixed step. With all three, or with sub-groups, the whole group is one row. */
__attribute__((always_inline, nodebug)) void __place_item(
    struct item *item, launch_t launch, uint rank, uint group, uint slot, uint row, uint index
) {
    item->launch = launch;
    item->local_index = index;
    item->slot = slot;
    item->may_leave = false;
    unravel(item->group_id, group, launch->groups_x, launch->groups_y);
    uint x = rank == 1 ? index : take_small_digit(rank == 2 ? &row : &index, launch->local_x);
    place_in_group(item, 0, x, launch->local_x[0]);
    place_in_group(item, 1, rank == 3 ? take_small_digit(&index, launch->local_y) : index,
                   launch->local_y[0]);
    place_in_group(item, 2, index, launch->local_z[0]);
}

__attribute__((always_inline, nodebug)) void __meet_group(launch_t launch, uint slot, uint may_leave) {
    meet_slot(slot, launch->group_warps, may_leave);
}

/* `lanes` are those to wait for, or 0 if no lane can be at another `sync`. */
__attribute__((always_inline, nodebug)) uint __any_in_warp(uint predicate, uint lanes) {
    gather_lanes(lanes);
    return ballot(predicate);
}

INLINE void start_group(bool may_leave, volatile uint *ended) {
    if (may_leave)
        *ended = false;
}

/* `ended` lies at the same place in the stack of each thread. The lanes share the slot's warps among them. */
INLINE bool any_warp_works(launch_t launch, uint index, volatile uint *ended) {
    uint threads = CSR(NUM_THREADS), lane = CSR(THREAD_ID), left = launch->busy_threads - (index - lane);
    bool works = false;
#pragma nounroll
    for (uint warp = lane; warp < launch->group_warps; warp += left < threads ? left : threads)
        works |= !*(volatile uint *)((uint)ended + (index - warp * threads) * launch->stack_stride);
    sync_lanes();
    return ballot(works);
}

/* No item may start the next group while another still uses the local memory. An item that returned without
 * reaching a barrier waits here for the rest of its warp.
 *
 * The hardware's barrier counts warps. So if a whole warp `may_leave` early, it attends the others' barriers
 * until all have ended. Each is then made twice, since between the two no warp can end or start again.
 * Otherwise the last barrier has another number, so that a warp left behind is a deadlock, not a wrong
 * result. */
INLINE void end_group(launch_t launch, uint slot, uint index, uint lanes, bool may_leave,
                      volatile uint *ended) {
    gather_lanes(lanes);
    if (!may_leave || launch->group_warps == 1) {
        meet_warps(slot + launch->end_barrier, launch->group_warps);
        return;
    }
    *ended = true;
    for (bool works = true; works; meet_warps(slot, launch->group_warps)) {
        meet_warps(slot, launch->group_warps);
        works = any_warp_works(launch, index, ended);
    }
}

/* Each thread of the slot has one item. */
LOOP void __run_slot(launch_t launch, invoke_t invoke, uint may_leave) {
    uint slot = core_thread(), index = take_digit(&slot, launch->group_threads);
    uint group = CSR(CORE_ID) * launch->core_units + slot, end = end_of_units(launch, group);
    uint ended;
#pragma nounroll
    do {
        start_group(may_leave, &ended);
        struct item item;
        __place_item(&item, launch, 3, group, slot, 0, index);
        item.may_leave = may_leave;
        invoke(&item, launch);
        end_group(launch, slot, index, sub_group_lanes(launch, index, launch->busy_threads), may_leave,
                  &ended);
    } while ((group += launch->round_units) != end);
    stop_lanes();
}

/* The contexts of a slot's thread lie in local memory, or at the bottom of its stack. */
INLINE char *first_context(launch_t launch, uint slot, uint index) {
    uint window = CSR(LOCAL_MEM_BASE) + slot * launch->window_bytes;
    return (char *)(launch->context_spacing
                        ? window + launch->context_offset + index * launch->context_spacing
                        : launch->stack_top - (CSR(MHARTID) + 1) * launch->stack_stride);
}

/* Each thread of the slot has several items. */
LOOP void __run_large(launch_t launch, player_t player, uint rank, uint may_leave) {
    uint slot = core_thread(), index = take_digit(&slot, launch->group_threads);
    uint group = CSR(CORE_ID) * launch->core_units + slot, end = end_of_units(launch, group);
    uint lanes = sub_group_lanes(launch, index, launch->busy_threads);
    uint item = index, row = rank == 2 ? take_digit(&item, launch->rows_at_once) : 0;
    char *context = first_context(launch, slot, index);
    uint ended;
#pragma nounroll
    do {
        start_group(may_leave, &ended);
        player(
            launch, context, launch->context_step, launch->context_row_step, group, slot, lanes,
            item, launch->items_at_once, launch->row_items, row, rank == 2 ? launch->rows_at_once[0] : 1,
            rank == 3 ? 1 : launch->rows
        );
        end_group(launch, slot, index, lanes, may_leave, &ended);
    } while ((group += launch->round_units) != end);
    stop_lanes();
}

/* Local variables are compiled as thread-local ones, so tp is the address of the group's window. The compiler
 * takes tp for a constant, so it is set here, before the kernel's entry is called. */
__attribute__((noreturn)) void __run_groups(launch_t launch) {
    uint slot = core_thread(), index = take_digit(&slot, launch->group_threads);
    uint group = CSR(CORE_ID) * launch->core_units + slot;
    if (slot >= launch->core_units || index >= launch->busy_threads || group == end_of_units(launch, group))
        stop_lanes();
    __asm__ volatile("mv tp, %0" :: "r"(CSR(LOCAL_MEM_BASE) + slot * launch->window_bytes) : "memory");
    ((void (*)(launch_t))launch->group_entry)(launch);
    __builtin_unreachable();
}
