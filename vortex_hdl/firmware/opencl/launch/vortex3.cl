/* What the kernels of Vortex 3.0 find in its hardware: their place in the grid, and numbered barriers. */
#include "item.h"

#define PROVIDED __attribute__((always_inline, nodebug))
#define BLOCK __cooperating_item()

/* compiler/vortex3/entry.py gives each kernel these arguments. */
#define ARGUMENT(item, index) (((constant uint *)(item)->launch)[ARGUMENTS_OFFSET / 4 + (index)])
enum { ARGUMENT_BLOCK, BARRIER_TABLE };

#define AXES(name, function) \
    PROVIDED uint __read_CTA_##name##_X(void) { return function(0); } \
    PROVIDED uint __read_CTA_##name##_Y(void) { return function(1); } \
    PROVIDED uint __read_CTA_##name##_Z(void) { return function(2); }

AXES(THREAD_ID, get_local_id)
AXES(BLOCK_ID, get_group_id)
AXES(BLOCK_DIM, get_local_size)
AXES(GRID_DIM, get_num_groups)

PROVIDED uint __read_CTA_ID(void) { return BLOCK->slot; }
PROVIDED uint __read_CTA_RANK(void) { return get_sub_group_id(); }
PROVIDED uint __read_CTA_SIZE(void) { return BLOCK->launch->group_warps; }
PROVIDED uint __read_CTA_LMEM_ADDR(void) {
    return CSR(LOCAL_MEM_BASE) + BLOCK->slot * BLOCK->launch->window_bytes;
}
PROVIDED uint __read_CTA_CLUSTER_SIZE(void) { return 1; }
PROVIDED uint __read_MSCRATCH(void) { return ARGUMENT(__work_item(), ARGUMENT_BLOCK); }

/* A kernel that reaches this has its blocks laid onto warps as Vortex would lay them. */
PROVIDED void __sees_hardware(void) { (void)BLOCK; }

PROVIDED char *__thread_variables(void) { return __work_item()->variables; }
PROVIDED void __set_thread_variables(char *variables) {
    ((struct item *)__work_item())->variables = variables;
}

PROVIDED void __block_barrier(void) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }

/* The hardware's barriers cannot be split in two, so a numbered one is a word in memory: its phase in the
 * upper half, and the arrivals so far in the lower. A row of the table has a word for each number. The first
 * row is for barriers among cores. Then each core has one in which its warps gather for those, and one for
 * each slot. */
typedef volatile global uint *barrier_t;

INLINE barrier_t barrier_in_row(uint row, int id) {
    return (barrier_t)ARGUMENT(BLOCK, BARRIER_TABLE) + row * __VX_BARRIER_NUMBERS +
           (id >> 8 & (__VX_BARRIER_NUMBERS - 1));
}

INLINE uint first_row_of_core(void) { return 1 + CSR(CORE_ID) * (1 + CSR(NUM_WARPS)); }

INLINE barrier_t barrier_of(int id) {
    return barrier_in_row(id < 0 ? 0 : first_row_of_core() + 1 + (id & (CSR(NUM_WARPS) - 1)), id);
}

INLINE uint state_of(barrier_t word) { return __atomic_load_n(word, __ATOMIC_RELAXED); }

INLINE bool completes(uint state, uint count) { return (state & 0xFFFF) + 1 >= count; }

/* Returns the state that the arrival found. */
INLINE uint count_arrival(barrier_t word, uint count) {
    uint found = state_of(word), expected;
    do {
        expected = found;
        found =
            __sync_val_compare_and_swap(word, found, (completes(found, count) ? found | 0xFFFF : found) + 1);
    } while (found != expected);
    return found;
}

/* The warps of the blocks that this core runs in the current round. */
INLINE uint busy_warps(void) {
    uint group =
        (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
    uint left = BLOCK->launch->whole_units + BLOCK->launch->last_units - (group - BLOCK->slot);
    return smaller(left, BLOCK->launch->core_units) * BLOCK->launch->group_warps;
}

INLINE uint arrive_among_cores(int id, uint cores) {
    /* The phase cannot end before this warp has arrived. */
    uint state = state_of(barrier_of(id)), warps = busy_warps();
    if (completes(count_arrival(barrier_in_row(first_row_of_core(), id), warps), warps))
        count_arrival(barrier_of(id), cores);
    return state;
}

PROVIDED int vx_barrier_arrive(int id, int count) {
    uint leader = __builtin_ctz(lanes_that_meet()), state = 0;
    if (id < 0)
        __asm__ volatile("fence" ::: "memory");
    if (CSR(THREAD_ID) == leader)
        state = id < 0 ? arrive_among_cores(id, count) : count_arrival(barrier_of(id), count);
    return sub_group_shuffle(state, leader) >> 16;
}

PROVIDED void vx_barrier_wait(int id, int phase) {
    while (state_of(barrier_of(id)) >> 16 == phase) {}
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
}

/* Stands for the `bar` instruction, whose numbers mean other things in Vortex 3.0. */
PROVIDED void __numbered_barrier(int id, int count) {
    if (id == BLOCK->slot && count == BLOCK->launch->group_warps)
        __block_barrier();
    else
        vx_barrier_wait(id, vx_barrier_arrive(id, count));
}
