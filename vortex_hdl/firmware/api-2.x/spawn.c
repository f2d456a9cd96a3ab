/* vx_spawn_threads. No branch here depends on the lane, so it is right in both modes of divergence. */
#include <vx_spawn.h>

#include "kernel/complain.h"
#include "kernel/run_warps.h"

__thread dim3_t blockIdx, threadIdx, gridDim, blockDim;
__thread uint32_t __local_group_id, __warps_per_group;

/* One core's share of a grid. */
struct share {
    vx_kernel_func_cb kernel;
    void *argument;
    dim3_t grid, block;
    uint32_t block_size, warps_per_block;
    uint32_t first_block, block_count;
    /* The blocks that the core holds at once. */
    uint32_t slots;
};

static uint32_t divide_up(uint32_t value, uint32_t by) { return value / by + (value % by != 0); }

static uint32_t smaller(uint32_t a, uint32_t b) { return a < b ? a : b; }

/* Most shapes have one dimension, and need no division. */
static inline void set_position(dim3_t *position, uint32_t index, const dim3_t *shape, int flat) {
    if (flat) {
        position->x = index;
        return;
    }
    uint32_t row = index / shape->x, plane = row / shape->y;
    *position = (dim3_t){{index - row * shape->x, row - plane * shape->y, plane}};
}

static int is_flat(const dim3_t *shape) { return (shape->y | shape->z) == 1; }

static inline void enter(const struct share *share, uint32_t slot) {
    gridDim = share->grid;
    blockDim = share->block;
    blockIdx = threadIdx = (dim3_t){{0, 0, 0}};
    __local_group_id = slot;
    __warps_per_group = share->warps_per_block;
}

/* Blocks of one thread: consecutive blocks go to consecutive lanes. */
static void run_single_threads(void *argument) {
    const struct share *share = argument;
    vx_kernel_func_cb kernel = share->kernel;
    void *kernel_argument = share->argument;
    uint32_t lanes = vx_num_threads(), slots = share->slots;
    uint32_t warp_start = vx_warp_id() * lanes, slot = warp_start + vx_thread_id();
    int flat = is_flat(&share->grid);
    enter(share, slot);

    /* Only a warp's last round can lack blocks for some lanes. */
    uint32_t left = share->block_count - warp_start;
    for (uint32_t block = share->first_block + slot;; block += slots, left -= slots) {
        if (left < lanes)
            vx_tmc(first_lanes(left));
        set_position(&blockIdx, block, &share->grid, flat);
        kernel(kernel_argument);
        if (left <= slots)
            break;
    }
}

/* Larger blocks: each takes adjacent warps, and a slot runs its blocks one after another. */
static void run_blocks(void *argument) {
    const struct share *share = argument;
    uint32_t warps = share->warps_per_block, slot = vx_warp_id() / warps;
    uint32_t warp_start = (vx_warp_id() - slot * warps) * vx_num_threads();
    vx_tmc(first_lanes(share->block_size - warp_start));
    int lanes = vx_active_threads(), flat = is_flat(&share->grid);
    enter(share, slot);
    set_position(&threadIdx, warp_start + vx_thread_id(), &share->block, is_flat(&share->block));

    uint32_t left = share->block_count - slot;
    for (uint32_t block = share->first_block + slot;; block += share->slots, left -= share->slots) {
        set_position(&blockIdx, block, &share->grid, flat);
        share->kernel(share->argument);
        /* Lanes that returned early take part in each barrier that the others still come to. */
        while (vx_active_threads() != lanes)
            vx_sync();
        if (left <= share->slots)
            break;
        /* The next block reuses this one's local memory. */
        vx_barrier(slot, warps);
    }
}

/* Returns the product of the sizes, or a number of more than 32 bits. */
static uint64_t read_shape(dim3_t *shape, uint32_t dimension, const uint32_t *sizes) {
    for (uint32_t axis = 0; axis < 3; axis++)
        shape->m[axis] = sizes && axis < dimension ? sizes[axis] : 1;
    uint64_t plane = (uint64_t)shape->x * shape->y;
    return plane >> 32 && shape->z ? plane : plane * shape->z;
}

static int refuse(const char *reason) {
    __vx_complain(reason);
    return -1;
}

int vx_spawn_threads(uint32_t dimension, const uint32_t *grid_dim, const uint32_t *block_dim,
                     vx_kernel_func_cb kernel_func, const void *arg) {
    uint32_t lanes = vx_num_threads(), warps = vx_num_warps();
    if (dimension < 1 || dimension > 3)
        return refuse("error: vx_spawn_threads takes 1 to 3 dimensions\n");
    struct share share;
    uint64_t block_total = read_shape(&share.grid, dimension, grid_dim);
    uint64_t block_size = read_shape(&share.block, dimension, block_dim);
    if (block_size > warps * lanes)
        return refuse("error: vx_spawn_threads got a block of more threads than a core has\n");
    if (block_total >> 32)
        return refuse("error: vx_spawn_threads got a grid of 2^32 blocks or more\n");
    if (!block_total || !block_size)
        return 0;

    int single = block_size == 1;
    share.kernel = kernel_func;
    share.argument = (void *)arg;
    share.block_size = block_size;
    share.warps_per_block = divide_up(block_size, lanes);
    share.slots = single ? warps * lanes : warps / share.warps_per_block;

    uint32_t core = vx_core_id(), cores = smaller(vx_num_cores(), divide_up(block_total, share.slots));
    if (core >= cores)
        return 0;
    uint32_t each = (uint32_t)block_total / cores, extra = (uint32_t)block_total % cores;
    share.first_block = core * each + smaller(core, extra);
    share.block_count = each + (core < extra);

    uint32_t used_slots = smaller(share.slots, share.block_count);
    struct job job = {single ? run_single_threads : run_blocks, &share, first_lanes(lanes)};
    __vx_run_warps(single ? divide_up(used_slots, lanes) : used_slots * share.warps_per_block, &job);
    return 0;
}
