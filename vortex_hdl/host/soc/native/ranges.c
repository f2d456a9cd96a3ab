/* The range of a launch, as runtime/launch/ranges.py checks and completes it. */

struct launch {
    struct vortex_gpu *gpu;
    const char *name;
    struct kernel_record kernel;
    uint32_t core_threads, max_stack_bytes;
    /* In three dimensions. */
    uint32_t global[3], local[3], groups[3];
};

static uint32_t max_group_size(const struct launch *launch) {
    const struct kernel_record *kernel = &launch->kernel;
    uint32_t room = launch->max_stack_bytes - least(kernel->private_bytes, launch->max_stack_bytes);
    if (kernel->one_item_each)
        return least(MAX_GROUP_SIZE, launch->core_threads);
    if (!kernel->context_bytes)
        return MAX_GROUP_SIZE;
    return least(MAX_GROUP_SIZE, most(room / kernel->context_bytes, 1) * launch->core_threads);
}

/* The largest group that divides the range and fits in a core, x first. */
static void choose_group(struct launch *launch) {
    uint32_t room = least(launch->core_threads, MAX_GROUP_SIZE);
    for (int axis = 0; axis < 3; axis++) {
        uint32_t side = room;
        while (launch->global[axis] % side)
            side--;
        launch->local[axis] = side;
        room /= side;
    }
}

static enum vortex_status check_group(struct launch *launch) {
    const uint32_t *local = launch->local, *required = launch->kernel.required_group;
    uint32_t largest = max_group_size(launch);
    if (!product(local) || most(local[0], most(local[1], local[2])) > largest || product(local) > largest)
        return refuse(
            launch->gpu, VORTEX_ERROR_RANGE,
            "On this GPU a group of kernel %s has 1 to %u work-items, not %u x %u x %u", launch->name,
            largest, local[0], local[1], local[2]
        );
    for (int axis = 0; axis < 3; axis++) {
        if (required[0] && local[axis] != required[axis])
            return refuse(
                launch->gpu, VORTEX_ERROR_RANGE, "Kernel %s requires groups of %u x %u x %u", launch->name,
                required[0], required[1], required[2]
            );
        if (launch->global[axis] % local[axis])
            return refuse(
                launch->gpu, VORTEX_ERROR_RANGE,
                "Groups of %u do not divide a range of %u; round the range up", local[axis],
                launch->global[axis]
            );
        launch->groups[axis] = launch->global[axis] / local[axis];
    }
    return VORTEX_OK;
}

static enum vortex_status take_range(struct launch *launch, const struct vortex_range *range) {
    uint32_t given = 0;
    uint64_t items = 1;
    if (range->dimensions < 1 || range->dimensions > 3)
        return refuse(
            launch->gpu, VORTEX_ERROR_RANGE, "A range has 1 to 3 dimensions, not %u", range->dimensions
        );
    for (uint32_t axis = 0; axis < 3; axis++) {
        launch->global[axis] = launch->local[axis] = 1;
        if (axis >= range->dimensions)
            continue;
        launch->global[axis] = range->global[axis];
        given |= launch->local[axis] = range->local[axis];
        if ((items *= most(range->global[axis], 1)) > MAX_ITEMS)
            return refuse(launch->gpu, VORTEX_ERROR_RANGE, "A range has at most %u work-items", MAX_ITEMS);
        if ((uint64_t)range->offset[axis] + range->global[axis] > (uint64_t)1 << 32)
            return refuse(launch->gpu, VORTEX_ERROR_RANGE, "With that offset, global ids exceed 32 bits");
    }
    if (!given && launch->kernel.required_group[0])
        copy(launch->local, launch->kernel.required_group, sizeof launch->local);
    else if (!given)
        choose_group(launch);
    return check_group(launch);
}
