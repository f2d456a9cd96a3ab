/* Opening, loading and launching. `memory` holds the threads' lines, each program, and then the descriptor
 * and the stacks of one launch. The GPU sees the program through window 0, and all else at its address on the
 * bus.
 */

enum vortex_status vortex_open(struct vortex_gpu *gpu) {
    static uint32_t openings;
    uintptr_t base = on_bus(gpu, gpu->memory);
    uint32_t identity = get(gpu, VORTEX_REG_IDENTITY), shape, line_bytes;
    enum vortex_status status;
    gpu->unused = gpu->running = 0, gpu->lines = NULL, gpu->message[0] = 0;
    gpu->opening = ++openings;
    if (identity != VORTEX_IDENTITY)
        return refuse(
            gpu, VORTEX_ERROR_HARDWARE, "The first register reads 0x%x, not 0x%x: %s", identity,
            VORTEX_IDENTITY,
            identity >> 8 == VORTEX_IDENTITY >> 8 ? "the GPU is from another version"
                                                  : "there is no GPU at `registers`"
        );
    /* Left out by oversight, it would give stale results and no error. */
    if (!gpu->sync_caches)
        return refuse(
            gpu, VORTEX_ERROR_ORDER,
            "Set `sync_caches` to what flushes the CPU's data caches, or to vortex_coherent if it has none"
        );
    shape = get(gpu, VORTEX_REG_SHAPE);
    gpu->threads = shape & 0xFF, gpu->warps = shape >> 8 & 0xFF, gpu->cores = shape >> 16 & 0xFF;
    gpu->local_memory_bytes = 1u << (shape >> 24 & 0x1F), gpu->matrix_unit = shape >> 31;
    if (!gpu->memory || !in_reach(base, gpu->memory_bytes))
        return refuse(
            gpu, VORTEX_ERROR_MEMORY, "`memory` less `bus_offset` must lie from 0x%x to 0x%x", USER_BASE,
            LOCAL_MEMORY_BASE
        );
    line_bytes = gpu->print ? total_threads(gpu) * LINE_BYTES : 0;
    if ((status = check_room(gpu, (uint64_t)base + line_bytes, "what threads print")) || (status = stop(gpu)))
        return status;
    set(gpu, VORTEX_REG_INTERRUPT_STATUS, VORTEX_INTERRUPT_DONE);
    gpu->lines = line_bytes ? (unsigned char *)gpu->memory : NULL;
    clear(gpu->memory, line_bytes);
    gpu->unused = (uint32_t)base + line_bytes;
    return VORTEX_OK;
}

static enum vortex_status check_ready(struct vortex_gpu *gpu) {
    if (gpu->unused && !gpu->running)
        return VORTEX_OK;
    return refuse(
        gpu, VORTEX_ERROR_ORDER, gpu->running ? "A launch has not been waited for" : "The GPU is not open"
    );
}

static enum vortex_status read_header(
    struct vortex_gpu *gpu, struct file_header *header, const unsigned char *file, size_t bytes
) {
    const size_t checked = offsetof(struct file_header, bytes);
    clear(header, sizeof *header);
    copy(header, file, bytes < sizeof *header ? bytes : sizeof *header);
    if (header->magic != FILE_MAGIC)
        return refuse(
            gpu, VORTEX_ERROR_FILE, "This is no file of kernels; `vortex-hdl cc kernels.cl` makes one"
        );
    if (bytes >= checked && header->version != FILE_VERSION)
        return refuse(
            gpu, VORTEX_ERROR_FILE,
            "The kernels have format %x, and this library takes %x; make both with one version of vortex-hdl",
            header->version, FILE_VERSION
        );
    if (header->bytes < sizeof *header || header->bytes > bytes ||
        adler32(file + checked, header->bytes - checked) != header->checksum)
        return refuse(gpu, VORTEX_ERROR_FILE, "The file of kernels is truncated or damaged");
    return VORTEX_OK;
}

enum vortex_status vortex_load(
    struct vortex_gpu *gpu, struct vortex_program *program, const void *file, size_t bytes
) {
    const unsigned char *data = (const unsigned char *)file;
    struct file_header header;
    enum vortex_status status;
    uint64_t address;
    program->file = NULL;
    if ((status = check_ready(gpu)) || (status = read_header(gpu, &header, data, bytes)))
        return status;
    address = align(gpu->unused, header.window_bytes);
    if ((status = check_room(gpu, address + header.memory_bytes, "the program")))
        return status;
    program->file = data, program->address = (uint32_t)address, program->opening = gpu->opening;
    copy(on_cpu(gpu, program->address), data + header.image, header.image_bytes);
    clear(on_cpu(gpu, program->address + header.image_bytes), header.memory_bytes - header.image_bytes);
    gpu->unused = program->address + header.memory_bytes;
    return VORTEX_OK;
}

static enum vortex_status find_kernel(
    struct launch *launch, const unsigned char *file, uint32_t kernels, size_t argument_count
) {
    struct kernel_record *kernel = &launch->kernel;
    for (uint32_t index = 0; index < kernels; index++) {
        copy(kernel, file + sizeof(struct file_header) + index * sizeof *kernel, sizeof *kernel);
        if (!same_text((const char *)file + kernel->name, launch->name))
            continue;
        if (argument_count == kernel->argument_count)
            return VORTEX_OK;
        return refuse(
            launch->gpu, VORTEX_ERROR_ARGUMENT, "Kernel %s takes %u arguments, not %u", launch->name,
            kernel->argument_count, shown(argument_count)
        );
    }
    return refuse(launch->gpu, VORTEX_ERROR_KERNEL, "The program has no kernel named %s", launch->name);
}

/* Every window is set, since one that other software had left would move the buffers. */
static void start(
    struct vortex_gpu *gpu, const struct vortex_program *program, const struct file_header *header,
    const struct descriptor *descriptor
) {
    share_memory(gpu);
    set(gpu, VORTEX_REG_WINDOW_BASE, header->window_base);
    set(gpu, VORTEX_REG_WINDOW_TARGET, program->address);
    for (uint32_t window = 0; window < VORTEX_WINDOWS; window++)
        set(gpu, VORTEX_REG_WINDOW_MASK + window * VORTEX_WINDOW_STRIDE, window ? 0 : -header->window_bytes);
    gpu->running = (uint32_t)on_bus(gpu, descriptor);
    set(gpu, VORTEX_REG_CONSOLE_DISCARD, !gpu->lines);
    set(gpu, VORTEX_REG_START_ADDRESS, header->start_address);
    set(gpu, VORTEX_REG_ARGUMENT, gpu->running);
    set(gpu, VORTEX_REG_STACK_TOP, descriptor->stack_top);
    set(gpu, VORTEX_REG_STACK_SIZE, descriptor->stack_stride * total_threads(gpu));
    set(gpu, VORTEX_REG_STACK_STRIDE, descriptor->stack_stride);
    set(gpu, VORTEX_REG_STACK_CHECK, 1);
    set(gpu, VORTEX_REG_COMMAND, VORTEX_COMMAND_START);
}

enum vortex_status vortex_launch(
    struct vortex_gpu *gpu, const struct vortex_program *program, const char *kernel,
    const struct vortex_range *range, const struct vortex_argument *arguments, size_t count
) {
    uint64_t address = align(gpu->unused, DESCRIPTOR_ALIGNMENT), end, local_bytes;
    struct descriptor *descriptor = (struct descriptor *)on_cpu(gpu, (uint32_t)address);
    struct file_header header;
    struct launch launch;
    enum vortex_status status;
    if ((status = check_ready(gpu)))
        return status;
    if (!program->file || program->opening != gpu->opening)
        return refuse(gpu, VORTEX_ERROR_ORDER, "The program has not been loaded since this GPU was opened");
    copy(&header, program->file, sizeof header);
    launch.gpu = gpu, launch.name = kernel, launch.core_threads = gpu->warps * gpu->threads;
    launch.max_stack_bytes = least(MAX_STACK_STRIDE, STACK_REGION_BYTES / total_threads(gpu));
    if ((status = find_kernel(&launch, program->file, header.kernels, count)) ||
        (status = take_range(&launch, range)))
        return status;

    end = address + launch.kernel.descriptor_bytes, local_bytes = launch.kernel.local_bytes;
    if ((status = check_room(gpu, end, "the arguments")))
        return status;
    clear(descriptor, launch.kernel.descriptor_bytes);
    status = pack_arguments(
        &launch, program, &header, arguments, (unsigned char *)descriptor + ARGUMENTS_OFFSET, &local_bytes
    );
    if (status || (status = describe(&launch, range, local_bytes, descriptor)))
        return status;

    end = align(end, MIN_STACK_STRIDE) + descriptor->stack_stride * total_threads(gpu);
    if ((status = check_room(gpu, end, "the stacks")))
        return status;
    if (hidden(program, &header, address, end - address))
        return refuse(
            gpu, VORTEX_ERROR_MEMORY, "`memory` covers 0x%x, where the GPU sees the program; move it",
            header.window_base
        );
    descriptor->stack_top = (uint32_t)end;
    start(gpu, program, &header, descriptor);
    return VORTEX_OK;
}
