/* The loops that deal out work-items. The compiler inlines one of them, and the kernel, into each entry. */
#include "item.h"

#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable

#define LOOP __attribute__((always_inline, noreturn))

/* Loads the arguments and calls the kernel. */
typedef void (*invoke_t)(const struct item *, launch_t);

/* start.S knows the order of the first five fields. */
struct context {
    uint pc, sp, s0;
    struct context *next;
    uint next_lanes;
    uint local_index;
    uint finished;
};

_Static_assert(sizeof(struct descriptor) <= ARGUMENTS_OFFSET, "");
_Static_assert(sizeof(struct context) <= CONTEXT_HEADER_BYTES, "");
_Static_assert(__builtin_offsetof(struct descriptor, warps) == DESCRIPTOR_WARPS, "");

void __begin_context(void);

INLINE uint core_thread(void) { return CSR(WARP_ID) * CSR(NUM_THREADS) + CSR(THREAD_ID); }

/* The first of this thread's units, a round apart, that lies outside the range. */
INLINE uint end_of_units(launch_t launch, uint first) {
    return first + launch->whole_units + (first < launch->last_units ? launch->round_units : 0);
}

/* Splits an index into `rank` coordinates, x first. */
INLINE void unravel(uint *ids, uint index, constant uint *x, constant uint *y, uint rank) {
    ids[0] = rank > 1 ? take_digit(&index, x) : index;
    ids[1] = rank > 2 ? take_digit(&index, y) : rank > 1 ? index : 0;
    ids[2] = rank > 2 ? index : 0;
}

INLINE void place_item(struct item *item, uint dimension, uint position, constant uint *local_size) {
    item->global_id[dimension] = position + item->launch->global_offset[dimension];
    item->local_id[dimension] = take_digit(&position, local_size);
    item->group_id[dimension] = position;
}

/* Items that never cooperate need not run beside their group, so threads stride through the whole range.
 * `rank` counts the dimensions that the kernel asks about. */
LOOP void __run_items(launch_t launch, invoke_t invoke, uint rank) {
    /* Counting in global ids, where they are the index, leaves the loop with a single counter. */
    uint bias = rank == 1 ? launch->global_offset[0] : 0;
    uint first = CSR(CORE_ID) * launch->core_units + core_thread();
    uint end = end_of_units(launch, first) + bias, repeats = launch->repeats;
    if (first + bias == end)
        stop_lanes();
#pragma nounroll
    do {
        uint index = first + bias;
#pragma nounroll
        do {
            struct item item = {launch};
            uint position[3];
            unravel(position, index - bias, launch->global_x, launch->global_y, rank);
            /* The compiler must not see x as the index less a product: it would keep both parts apart all
             * through the kernel's own loops. */
            if (rank > 1)
                __asm__("" : "+r"(position[0]));
            place_item(&item, 0, position[0], launch->local_x);
            place_item(&item, 1, position[1], launch->local_y);
            place_item(&item, 2, position[2], launch->local_z);
            invoke(&item, launch);
            /* If it knew that the end is fixed, the compiler would add a counter to count down to it. */
            __asm__("" : "+r"(end));
        } while ((index += launch->round_units) != end);
    } while (rank < 3 && --repeats);
    stop_lanes();
}

INLINE void place_in_group(struct item *item, uint dimension, uint local_size) {
    uint position = item->group_id[dimension] * local_size + item->local_id[dimension];
    item->global_id[dimension] = position + item->launch->global_offset[dimension];
}

/* No item may start the next group while another still uses the local memory. An item that returned
 * without reaching a barrier waits here for the rest of its warp. Its warp then waits at a barrier of
 * another number, so that a warp left behind is a deadlock and never a wrong result. */
INLINE void end_group(const struct item *item, struct context *context) {
    if (item->in_context) {
        context->finished = true;
        do
            __yield();
        while (context->finished);
    } else {
        while ((lanes_that_meet() & item->sub_group_lanes) != item->sub_group_lanes) {}
        meet_warps(item->barrier + item->launch->end_barrier, item->group_warps);
    }
}

/* Plays one item in each of the groups that fall to a slot. */
INLINE __attribute__((noreturn)) void play_item(
    launch_t launch, invoke_t invoke, uint slot, uint local_index, struct context *context, bool in_context
) {
    struct item item = {.local_index = local_index, .barrier = slot, .in_context = in_context};
    uint group = CSR(CORE_ID) * launch->core_units + slot, end = end_of_units(launch, group);
    if (group == end)
        stop_lanes();
    uint width = 1 << launch->lane_bits, left = launch->group_items - (local_index & -width);
    item.sub_group_lanes = ~0u >> (32 - (left < width ? left : width)) << (CSR(THREAD_ID) & -width);
    item.group_warps = launch->group_warps;
    unravel(item.local_id, local_index, launch->local_x, launch->local_y, 3);
#pragma nounroll
    do {
        /* What is hoisted out of this loop would lie on every context's stack, and crowd the cache. */
        if (in_context)
            __asm__ volatile(VX_TEXT(csrr %0, VX_CSR_MSCRATCH) : "=r"(launch));
        item.launch = launch;
        unravel(item.group_id, group, launch->groups_x, launch->groups_y, 3);
        place_in_group(&item, 0, launch->local_x[0]);
        place_in_group(&item, 1, launch->local_y[0]);
        place_in_group(&item, 2, launch->local_z[0]);
        invoke(&item, launch);
        end_group(&item, context);
    } while ((group += launch->round_units) != end);
    stop_lanes();
}

/* Local variables are compiled as thread-local ones, so tp is the address of the group's window. */
INLINE void choose_window(uint offset) {
    __asm__ volatile("mv tp, %0" :: "r"(CSR(LOCAL_MEM_BASE) + offset) : "memory");
}

/* A core's threads are divided into slots of one group each. Reached through __run_groups. */
LOOP void __run_slot(launch_t launch, invoke_t invoke) {
    uint slot = core_thread(), local_index = take_digit(&slot, launch->group_threads);
    play_item(launch, invoke, slot, local_index, 0, false);
}

/* The compiler takes tp for a constant, so it is set before the kernel's entry is called. */
__attribute__((noreturn)) void __run_groups(launch_t launch) {
    uint slot = core_thread(), local_index = take_digit(&slot, launch->group_threads);
    if (slot >= launch->core_units || local_index >= launch->group_items)
        stop_lanes();
    choose_window(slot * launch->window_bytes);
    ((void (*)(launch_t))launch->group_entry)(launch);
    __builtin_unreachable();
}

/* One context of a group that is larger than the core. Reached through __run_contexts. */
LOOP void __run_context(launch_t launch, invoke_t invoke) {
    struct context *context;
    __asm__ volatile("mv %0, gp" : "=r"(context));
    play_item(launch, invoke, 0, context->local_index, context, true);
}

INLINE bool all_finished(const struct context *scheduler) {
    bool finished = true;
    for (const struct context *context = scheduler->next; context != scheduler; context = context->next)
        finished &= context->finished;
    return !ballot(!finished);
}

/* Thread t plays the items t, t + core threads, and so on, each on a slice of its stack. They form a ring
 * with this scheduler, which meets the other warps once in each turn. */
__attribute__((noreturn)) void __run_contexts(launch_t launch) {
    struct context scheduler, *last = &scheduler;
    uint top = launch->stack_top - CSR(MHARTID) * launch->stack_stride - SCHEDULER_BYTES;
    uint all = ballot(true), lanes;
    for (uint index = core_thread(); (lanes = ballot(index < launch->group_items));) {
        last->next_lanes = lanes;
        if (index < launch->group_items) {
            uint header = top - CONTEXT_HEADER_BYTES;
            last = last->next = (struct context *)header;
            last->pc = (uint)__begin_context;
            last->sp = header;
            last->s0 = launch->group_entry;
            last->next_lanes = all;
            last->local_index = index;
            last->finished = false;
        }
        index += launch->group_threads[0];
        top -= launch->context_bytes;
    }
    last->next = &scheduler;
    choose_window(0);
    __asm__ volatile("mv gp, %0" :: "r"(&scheduler) : "memory");

    for (;;) {
        __yield();
        uint barrier = 0;
        if (!ballot(!scheduler.next->finished) && all_finished(&scheduler)) {
            for (struct context *context = scheduler.next; context != &scheduler; context = context->next)
                context->finished = false;
            barrier = launch->end_barrier;
        }
        meet_warps(barrier, CSR(NUM_WARPS));
    }
}
