/* The loop of a CUDA kernel whose threads may not all reach the same warp functions and barriers.
 *
 * A CUDA warp is 32 consecutive items, whatever the hardware's is. Here one hardware warp runs a whole block,
 * a CUDA warp at a time, and plays each in 32 / `threads` turns. The player runs an item to its next *stop*:
 * a barrier, a meeting of its CUDA warp, or the end of a trip of a loop that waits. The stops are labelled in
 * program order, and the lowest label goes first, so items that have diverged come together again.
 */
#include "loops.h"

#define WARP_ITEMS 32
#define ENDED ~0u
/* The trips after which items that wait in vain let the rest of their warp go ahead. */
#define PATIENCE 16

/* The start of an item's context. The label of a waiting loop is odd. */
struct stop {
    uint label;
    /* The lanes that a meeting is for, or 0 if it is for whoever comes. */
    uint named;
};

/* This thread's share of a CUDA warp. */
struct turns {
    char *context;
    uint context_step, items;
};

/* Runs a statement for each of those items, with its `stop`, its `lane` in the CUDA warp, and that lane's
 * `bit`. */
#define EACH_TURN(turns, ...) do { \
    struct stop *stop = (struct stop *)(turns).context; \
    _Pragma("nounroll") for (uint lane = CSR(THREAD_ID); lane < (turns).items; lane += CSR(NUM_THREADS)) { \
        __attribute__((unused)) uint bit = 1u << lane % WARP_ITEMS; \
        __VA_ARGS__; \
        stop = (struct stop *)((char *)stop + (turns).context_step); \
    } \
} while (0)

/* These wait for all lanes, since the blocks of a build for the debugger are in no order that keeps them
 * together. */
INLINE uint joint_ballot(bool predicate) {
    sync_lanes();
    return ballot(predicate);
}

INLINE uint from_lane(uint value, uint lane) {
    sync_lanes();
    return shuffle_by(value, (CSR(NUM_THREADS) - 1) << 6 | lane);
}

INLINE uint least(uint own) {
    uint found = from_lane(own, 0);
    for (uint lane = 1; joint_ballot(own < found); lane++) {
        uint other = from_lane(own, lane);
        found = other < found ? other : found;
    }
    return found;
}

/* The lanes of the CUDA warp for whose `stop` a condition holds. */
#define LANES_WHERE(turns, condition) ({ \
    uint found_ = 0, first_ = 0; \
    struct stop *stop = (struct stop *)(turns).context; \
    _Pragma("nounroll") do { \
        found_ |= joint_ballot(first_ + CSR(THREAD_ID) < (turns).items && (condition)) << first_; \
        stop = (struct stop *)((char *)stop + (turns).context_step); \
    } while ((first_ += CSR(NUM_THREADS)) < (turns).items); \
    found_; \
})

struct waiting {
    /* The lanes that went round a waiting loop last, and how often in a row. */
    uint lanes, trips;
    /* Those that have given up until the block's other warps have had a turn. */
    uint aside;
};

/* The lanes that go on next, or 0 if each is at a barrier, has ended, or needs another warp. */
INLINE uint next_lanes(struct turns turns, struct waiting *waiting) {
    uint held = 0, first_held = 0;
    for (;;) {
        uint own = ENDED, left_out = held | waiting->aside;
        EACH_TURN(turns, if (!(left_out & bit) && stop->label < own) own = stop->label);
        uint label = least(own);
        if (label >= FIRST_BARRIER_LABEL)
            /* Meetings that name each other's lanes would hang on NVIDIA's hardware. */
            return waiting->aside ? 0 : first_held;

        uint named = 0;
        uint here = LANES_WHERE(turns, stop->label == label && (named |= stop->named, true)) & ~left_out;
        if (label & 1) {
            waiting->trips = here == waiting->lanes ? waiting->trips + 1 : 0;
            waiting->lanes = here;
            if (waiting->trips < PATIENCE)
                return here;
            waiting->aside |= here;
            continue;
        }
        if (!joint_ballot(named & ~here))
            return here;

        /* It names lanes that are elsewhere. Those must come to a meeting of the same lanes, unless they
         * cannot. */
        own = ~0u;
        EACH_TURN(turns, if (here & bit && stop->named & ~here && stop->named < own) own = stop->named);
        named = least(own);
        uint expected = LANES_WHERE(turns, stop->label < FIRST_BARRIER_LABEL) & named;
        uint come = LANES_WHERE(turns, stop->label < FIRST_BARRIER_LABEL && stop->named == named);
        if (!(expected & ~come))
            return come;
        first_held = first_held ? first_held : come & here;
        held |= come;
    }
}

/* Runs a CUDA warp as far as it can go alone. Returns whether it waits for another. */
INLINE bool run_warp(
    launch_t launch, player_t player, uint group, uint slot, uint threads, uint first,
    struct turns turns, bool from_barrier, uint *unfinished
) {
    struct waiting waiting = {0};
    uint lanes = from_barrier ? LANES_WHERE(turns, stop->label != ENDED) : 0;
    uint all = ~0u >> (WARP_ITEMS - turns.items);
    do {
        /* The bits that are in all of the new labels, and in any. */
        uint in_all = ~0u, in_any = 0;
        EACH_TURN(turns, if (lanes & bit) {
            player(launch, (char *)stop, 0, 0, group, slot, lanes, first + lane, 0, 0, 0, 0, 0);
            *unfinished |= stop->label >= FIRST_BARRIER_LABEL && stop->label != ENDED;
            in_all &= stop->label, in_any |= stop->label;
        });
        gather_lanes(threads);
        /* Mostly the whole warp comes to the same meeting, and there is nothing to choose. */
        uint label = from_lane(in_any, 0);
        bool apart = CSR(THREAD_ID) < turns.items && (in_all != label || in_any != label);
        if (lanes != all || label & 1 || label >= FIRST_BARRIER_LABEL || joint_ballot(apart))
            lanes = next_lanes(turns, &waiting);
    } while (lanes);
    return waiting.aside;
}

/* A barrier does not wait for items that have ended. */
LOOP void __run_warps(launch_t launch, player_t player) {
    uint slot = CSR(WARP_ID), group = CSR(CORE_ID) * launch->core_units + slot,
         end = end_of_units(launch, group);
    uint threads = sub_group_lanes(launch, CSR(THREAD_ID), launch->busy_threads);
    struct turns block = {first_context(launch, slot, CSR(THREAD_ID)), launch->context_step,
                          launch->group_items};
    uint warp_step = WARP_ITEMS / CSR(NUM_THREADS) * block.context_step;
#pragma nounroll
    do {
        EACH_TURN(block, *stop = (struct stop){FIRST_BARRIER_LABEL});
        gather_lanes(threads);
        uint unfinished = 0;
        bool from_barrier = true;
#pragma nounroll
        do {
            bool waits = false;
            struct turns turns = block;
            unfinished = from_barrier ? 0 : unfinished;
#pragma nounroll
            for (uint first = 0; first < block.items; first += WARP_ITEMS, turns.context += warp_step) {
                turns.items = block.items - first < WARP_ITEMS ? block.items - first : WARP_ITEMS;
                waits |=
                    run_warp(launch, player, group, slot, threads, first, turns, from_barrier, &unfinished);
            }
            from_barrier = !waits;
        } while (!from_barrier || joint_ballot(unfinished));
    } while ((group += launch->round_units) != end);
    stop_lanes();
}
