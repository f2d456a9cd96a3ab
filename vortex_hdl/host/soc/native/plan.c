/* A launch's descriptor and arguments, as runtime/launch/plan.py makes them; and where they lie in memory. */

static uintptr_t on_bus(const struct vortex_gpu *gpu, const void *pointer) {
    return (uintptr_t)pointer - gpu->bus_offset;
}
static void *on_cpu(const struct vortex_gpu *gpu, uint32_t address) {
    return (void *)(address + gpu->bus_offset);
}

static int overlap(uint64_t a, uint64_t a_bytes, uint64_t b, uint64_t b_bytes) {
    return a < b + b_bytes && b < a + a_bytes;
}

/* Below that range the GPU has its I/O, and above it its local memory. */
static int in_reach(uintptr_t address, size_t bytes) {
    return address >= USER_BASE && address <= LOCAL_MEMORY_BASE && bytes <= LOCAL_MEMORY_BASE - address;
}

/* Whether the GPU would find the program at addresses where the bus has something else. */
static int hidden(
    const struct vortex_program *program, const struct file_header *header, uint64_t address, uint64_t bytes
) {
    return program->address != header->window_base &&
           overlap(address, bytes, header->window_base, header->window_bytes);
}

/* Checks that `memory` reaches up to the GPU's address `end`. */
static enum vortex_status check_room(struct vortex_gpu *gpu, uint64_t end, const char *purpose) {
    uint64_t needed = end - on_bus(gpu, gpu->memory);
    if (needed <= gpu->memory_bytes)
        return VORTEX_OK;
    return refuse(
        gpu, VORTEX_ERROR_MEMORY, "`memory` has %u bytes, and needs %u to hold %s too",
        shown(gpu->memory_bytes), shown(needed), purpose
    );
}

/* What is wrong with a buffer, or NULL. */
static const char *buffer_problem(
    const struct vortex_gpu *gpu, const struct vortex_program *program, const struct file_header *header,
    const struct vortex_argument *buffer, uint32_t alignment
) {
    uintptr_t address = on_bus(gpu, buffer->data);
    if (!in_reach(address, buffer->bytes))
        return "is out of the GPU's reach";
    if (address % alignment)
        return "is not aligned for its type";
    if (overlap(address, buffer->bytes, on_bus(gpu, gpu->memory), gpu->memory_bytes))
        return "lies in the library's `memory`";
    return hidden(program, header, address, buffer->bytes) ? "lies where the GPU sees the program; move it"
                                                           : NULL;
}

/* Puts the arguments at `packed`, and adds the local ones to `local_bytes`. */
static enum vortex_status pack_arguments(
    const struct launch *launch, const struct vortex_program *program, const struct file_header *header,
    const struct vortex_argument *arguments, unsigned char *packed, uint64_t *local_bytes
) {
    static const char *const kinds[] = {"vortex_value", "vortex_buffer", "vortex_local"};
    struct vortex_gpu *gpu = launch->gpu;
    for (uint32_t index = 0; index < launch->kernel.argument_count; index++) {
        const struct vortex_argument *given = &arguments[index];
        const char *name, *problem;
        struct argument_record wanted;
        uint32_t word = 0;
        copy(&wanted, program->file + launch->kernel.arguments + index * sizeof wanted, sizeof wanted);
        name = (const char *)program->file + wanted.name;
#define REFUSE(format, ...) \
    refuse( \
        gpu, VORTEX_ERROR_ARGUMENT, "In kernel %s, argument %u (%s) " format, launch->name, index, name, \
        __VA_ARGS__ \
    )
        if ((uint32_t)given->kind != wanted.kind)
            return REFUSE("needs %s", kinds[wanted.kind]);
        if (given->kind == VORTEX_VALUE && (given->bytes != wanted.size || !given->data))
            return REFUSE("needs %u bytes, not %u", wanted.size, given->data ? shown(given->bytes) : 0);
        if (given->kind == VORTEX_LOCAL) {
            if (!given->bytes)
                return REFUSE("needs %s", "a size of at least 1 byte");
            *local_bytes = align(*local_bytes, most(wanted.alignment, 4));
            word = (uint32_t)*local_bytes;
            *local_bytes += shown(given->bytes);
        } else if (given->kind == VORTEX_BUFFER && given->data) {
            word = (uint32_t)on_bus(gpu, given->data);
            if ((problem = buffer_problem(gpu, program, header, given, wanted.alignment)))
                return REFUSE("at 0x%x %s", word, problem);
        }
#undef REFUSE
        copy(packed + wanted.offset, given->kind == VORTEX_VALUE ? given->data : &word, wanted.size);
    }
    return VORTEX_OK;
}

/* Fills in all of the descriptor but `stack_top`. */
static enum vortex_status describe(
    const struct launch *launch, const struct vortex_range *range, uint64_t local_bytes,
    struct descriptor *descriptor
) {
    struct vortex_gpu *gpu = launch->gpu;
    const struct kernel_record *kernel = &launch->kernel;
    uint64_t stack_bytes = kernel->private_bytes;
    unsigned *const divisors[3][3] = {
        {descriptor->global_x, descriptor->local_x, descriptor->groups_x},
        {descriptor->global_y, descriptor->local_y, descriptor->groups_y},
        {descriptor->global_z, descriptor->local_z, descriptor->groups_z},
    };
    if (kernel->required_threads && kernel->required_threads != gpu->threads)
        return refuse(
            gpu, VORTEX_ERROR_SHAPE,
            "Kernel %s requires sub-groups of %u, and a warp of this GPU has %u threads", launch->name,
            kernel->required_threads, gpu->threads
        );
    if (local_bytes > gpu->local_memory_bytes)
        return refuse(
            gpu, VORTEX_ERROR_SHAPE,
            "A group of kernel %s needs %u bytes of local memory, and a core of this GPU has %u",
            launch->name, shown(local_bytes), gpu->local_memory_bytes
        );
    descriptor->entry = kernel->entry;
    descriptor->dimensions = range->dimensions;
    copy(descriptor->global_offset, range->offset, range->dimensions * sizeof *range->offset);
    for (int axis = 0; axis < 3; axis++) {
        set_divisor(divisors[axis][0], most(launch->global[axis], 1));
        set_divisor(divisors[axis][1], launch->local[axis]);
        set_divisor(divisors[axis][2], most(launch->groups[axis], 1));
    }
    if (kernel->cooperative)
        stack_bytes += deal_groups(launch, descriptor, (uint32_t)local_bytes);
    else
        deal_items(launch, descriptor);
    descriptor->matrix_unit = gpu->matrix_unit && descriptor->group_items % 4 == 0;
    if (stack_bytes > launch->max_stack_bytes)
        return refuse(
            gpu, VORTEX_ERROR_SHAPE,
            "Kernel %s needs more private memory than the %u bytes that a thread of this GPU can have",
            launch->name, launch->max_stack_bytes
        );
    descriptor->stack_stride = most(1u << log2_up((uint32_t)stack_bytes), MIN_STACK_STRIDE);
    return VORTEX_OK;
}
