/* Deals a range out to the threads. runtime/launch/dealing.py gives the reasons, and a test holds the two
 * equal. Its estimates of time are scaled to whole numbers here, since the CPU may have no FPU.
 */

/* The registers tell neither the barriers nor the size of a line. Every GPU has this many barriers, and a
 * wrong guess at the line costs only time. */
#define SURE_BARRIERS(gpu) most(FEWEST_BARRIERS, (gpu)->warps / 2)
#define LINE_WORDS 16

/* By long division, since one of 64 bits would need the compiler's library. */
static void set_divisor(unsigned divisor[3], uint32_t value) {
    uint32_t shift = log2_up(value), quotient = 1, rest = (1u << shift) - value;
    for (int bit = 0; bit < 31; bit++) {
        quotient *= 2, rest *= 2;
        if (rest >= value)
            quotient++, rest -= value;
    }
    divisor[0] = value, divisor[1] = quotient + (rest != 0), divisor[2] = shift;
}

static void set_rounds(struct descriptor *descriptor, uint32_t cores, uint32_t units, uint32_t core_units) {
    descriptor->core_units = core_units;
    descriptor->round_units = cores * core_units;
    descriptor->last_units = units % descriptor->round_units;
    descriptor->whole_units = units - descriptor->last_units;
}

static void choose_tile(uint32_t tile[3], const uint32_t sizes[3], uint32_t threads, uint32_t lanes) {
    uint64_t best = UINT64_MAX;
    for (uint32_t x = least(sizes[0], threads); x; x--) {
        uint32_t y = least(sizes[1], threads / x), z = least(sizes[2], threads / (x * y));
        uint32_t scattering = x % lanes && x < sizes[0] ? 12 / least(x, 4) : 0;
        uint64_t cost = (8 * (uint64_t)ceiling(sizes[1], y) + 3) * (12 + scattering);
        if ((cost *= ceiling(sizes[0], x) * ceiling(sizes[2], z)) < best)
            best = cost, tile[0] = x, tile[1] = y, tile[2] = z;
    }
}

static void deal_items(const struct launch *launch, struct descriptor *descriptor) {
    const struct vortex_gpu *gpu = launch->gpu;
    const uint32_t *sizes = launch->global;
    uint32_t items = launch->kernel.rank == 1 && product(sizes) ? sizes[0] : product(sizes),
             tile[3] = {1, 1, 0};
    descriptor->warps = most(least(gpu->warps, ceiling(items, gpu->cores * gpu->threads)), 1);
    descriptor->repeats = sizes[1] * sizes[2];
    set_rounds(descriptor, gpu->cores, items, descriptor->warps * gpu->threads);
    if (launch->kernel.rank == 1)
        return;
    if (items)
        choose_tile(tile, sizes, descriptor->round_units, gpu->threads);
    set_divisor(descriptor->tile_x, tile[0]);
    set_divisor(descriptor->tile_y, tile[1]);
    descriptor->tile_z = tile[2];
    descriptor->round_units = product(tile);
}

/* One way to run groups. `rows` is 0 if each thread has one item. */
struct slots {
    uint64_t time;
    uint32_t count, threads, lanes, window_bytes, stack_bytes;
    uint32_t rows, row_items, rows_at_once, items_at_once, context_offset, context_spacing, context_step;
};

#define NEVER UINT64_MAX

/* Sets the count of slots, and returns the rounds that they take. */
static uint64_t count_slots(const struct launch *launch, struct slots *slots) {
    const struct vortex_gpu *gpu = launch->gpu;
    uint32_t groups = product(launch->groups);
    uint32_t count = least(launch->core_threads / slots->threads, ceiling(groups, gpu->cores));
    slots->count =
        most(slots->window_bytes ? least(count, gpu->local_memory_bytes / slots->window_bytes) : count, 1);
    return ceiling(groups, gpu->cores * slots->count);
}

static void plain_slots(const struct launch *launch, struct slots *slots, uint32_t local_bytes) {
    uint32_t items = product(launch->local);
    slots->lanes = least(1u << log2_up(items), launch->gpu->threads);
    slots->threads = (uint32_t)align(items, slots->lanes);
    slots->window_bytes = (uint32_t)align(local_bytes, launch->kernel.local_alignment);
    slots->time = 32 * count_slots(launch, slots);
}

static void large_slots(
    const struct launch *launch, struct slots *slots, uint32_t local_bytes, uint32_t threads, int in_local
) {
    const struct kernel_record *kernel = &launch->kernel;
    uint32_t items = product(launch->local), row_turns, turns;
    uint64_t contexts, window;
    slots->row_items = kernel->rank == 3 ? items : launch->local[kernel->rank - 1];
    slots->rows = items / slots->row_items;
    slots->rows_at_once = kernel->rank == 2 ? least(slots->rows, threads) : 1;
    slots->items_at_once = least(slots->row_items, threads / slots->rows_at_once);
    slots->lanes = launch->gpu->threads;
    slots->threads = (uint32_t)align(slots->rows_at_once * slots->items_at_once, slots->lanes);
    row_turns = ceiling(slots->rows, slots->rows_at_once),
    turns = ceiling(slots->row_items, slots->items_at_once);
    contexts = (uint64_t)kernel->context_bytes * (in_local ? slots->threads : 1) * (row_turns * turns);
    slots->context_offset = (uint32_t)align(local_bytes, 4);
    window = slots->context_offset + (in_local ? contexts : 0);
    slots->time = NEVER;
    if (in_local ? kernel->context_has_arrays || window > launch->gpu->local_memory_bytes
                 : contexts + kernel->private_bytes > launch->max_stack_bytes)
        return;
    slots->context_spacing = in_local ? kernel->context_bytes : 0;
    slots->context_step = kernel->context_bytes * (in_local ? slots->threads : 1);
    slots->window_bytes = (uint32_t)align(window, kernel->local_alignment);
    slots->stack_bytes = in_local ? 0 : (uint32_t)contexts;
    slots->time = count_slots(launch, slots) * (row_turns * (2 * turns + 3) * (slots->stack_bytes ? 15 : 10));
}

static int better(const struct slots *a, const struct slots *b) {
    if (a->time != b->time || a->time == NEVER)
        return a->time < b->time;
    return a->context_spacing != b->context_spacing ? !a->context_spacing : a->stack_bytes < b->stack_bytes;
}

static void choose_slots(const struct launch *launch, struct slots *best, uint32_t local_bytes) {
    const struct vortex_gpu *gpu = launch->gpu;
    uint32_t items = product(launch->local), fits = items <= launch->core_threads;
    uint32_t warps = fits && launch->kernel.rank == 1 ? ceiling(LINE_WORDS, gpu->threads) : 1;
    clear(best, sizeof *best);
    best->time = NEVER;
    if (fits)
        plain_slots(launch, best, local_bytes);
    if (fits && !(launch->kernel.loops_are_cheap && items > gpu->threads))
        return;
    for (; warps <= gpu->warps; warps++)
        for (int in_local = 0; in_local < 2; in_local++) {
            struct slots slots;
            large_slots(launch, &slots, local_bytes, warps * gpu->threads, in_local);
            if (better(&slots, best))
                copy(best, &slots, sizeof slots);
        }
}

/* Returns the room that contexts take on each stack. If they fit nowhere, that is more than a stack has. */
static uint32_t deal_groups(
    const struct launch *launch, struct descriptor *descriptor, uint32_t local_bytes
) {
    const struct vortex_gpu *gpu = launch->gpu;
    struct slots slots;
    choose_slots(launch, &slots, local_bytes);
    if (slots.time == NEVER)
        return launch->max_stack_bytes + 1;
    set_rounds(descriptor, gpu->cores, product(launch->groups), slots.count);
    descriptor->warps = ceiling(slots.count * slots.threads, gpu->threads);
    descriptor->group_entry = slots.rows ? launch->kernel.large_entry : launch->kernel.group_entry;
    descriptor->group_items = product(launch->local);
    set_divisor(descriptor->group_threads, slots.threads);
    descriptor->group_warps = ceiling(slots.threads, gpu->threads);
    descriptor->end_barrier = 2 * slots.count <= SURE_BARRIERS(gpu) ? slots.count : 0;
    descriptor->window_bytes = slots.window_bytes;
    descriptor->lane_bits = log2_up(slots.lanes);
    descriptor->shuffle_control = (gpu->threads - slots.lanes) << 12 | (slots.lanes - 1) << 6;
    descriptor->busy_threads =
        slots.rows ? slots.rows_at_once * slots.items_at_once : descriptor->group_items;
    if (slots.rows) {
        descriptor->rows = slots.rows;
        descriptor->row_items = slots.row_items;
        set_divisor(descriptor->rows_at_once, slots.rows_at_once);
        descriptor->items_at_once = slots.items_at_once;
        descriptor->context_offset = slots.context_offset;
        descriptor->context_spacing = slots.context_spacing;
        descriptor->context_step = slots.context_step;
        descriptor->context_row_step = ceiling(slots.row_items, slots.items_at_once) * slots.context_step;
    }
    return slots.stack_bytes;
}
