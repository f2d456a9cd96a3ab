/* The registers, the console, and the end of a run. */

/* For registers that a plain access does not reach, define both of these when this file is compiled. */
#ifndef VORTEX_READ
#define VORTEX_READ(base, offset) VORTEX_REGISTER(base, offset)
#define VORTEX_WRITE(base, offset, value) (VORTEX_REGISTER(base, offset) = (value))
#endif

/* Threads print at the same time, so each has a buffer for its line: a length, and the text. */
#define LINE_BYTES 128
/* Far more than a GPU needs to finish what it had issued. */
#define STOPPING_POLLS 1000000

static uint32_t get(const struct vortex_gpu *gpu, uint32_t offset) {
    return VORTEX_READ(gpu->registers, offset);
}
static void set(const struct vortex_gpu *gpu, uint32_t offset, uint32_t value) {
    VORTEX_WRITE(gpu->registers, offset, value);
}
static uint32_t total_threads(const struct vortex_gpu *gpu) { return gpu->cores * gpu->warps * gpu->threads; }

/* Keeps accesses to RAM and to the registers in order. */
static void fence(void) {
#if defined(__riscv)
    __asm__ volatile("fence" ::: "memory");
#elif defined(__aarch64__) || defined(__ARM_ARCH) && __ARM_ARCH >= 7
    __asm__ volatile("dsb sy" ::: "memory");
#else
    __sync_synchronize();
#endif
}

static void share_memory(const struct vortex_gpu *gpu) {
    fence();
    gpu->sync_caches();
    fence();
}

static void print_line(const struct vortex_gpu *gpu, unsigned char *line) {
    for (unsigned at = 1; at <= line[0]; at++)
        gpu->print((char)line[at]);
    line[0] = 0;
}

/* Takes at most a line's worth, so that a kernel that prints without end cannot hold the caller. */
static int take_console(const struct vortex_gpu *gpu) {
    uint32_t entry = 0;
    for (int taken = 0; taken < LINE_BYTES && (entry = get(gpu, VORTEX_REG_CONSOLE)); taken++) {
        uint32_t warp = VORTEX_CONSOLE_CORE(entry) * gpu->warps + VORTEX_CONSOLE_WARP(entry);
        unsigned char *line;
        if (!gpu->lines)
            continue;
        line = gpu->lines + (warp * gpu->threads + VORTEX_CONSOLE_LANE(entry)) * LINE_BYTES;
        line[++line[0]] = VORTEX_CONSOLE_BYTE(entry);
        if (VORTEX_CONSOLE_BYTE(entry) == '\n' || line[0] == LINE_BYTES - 1)
            print_line(gpu, line);
    }
    return entry != 0;
}

/* The status is read first, so that an idle GPU has printed all that it will. */
int vortex_busy(struct vortex_gpu *gpu) {
    int busy = get(gpu, VORTEX_REG_STATUS) & VORTEX_STATUS_BUSY;
    return take_console(gpu) || busy;
}

static enum vortex_status stop(struct vortex_gpu *gpu) {
    set(gpu, VORTEX_REG_COMMAND, VORTEX_COMMAND_STOP);
    for (uint32_t polls = 0; polls < STOPPING_POLLS; polls++)
        if (!vortex_busy(gpu))
            return VORTEX_OK;
    return refuse(
        gpu, VORTEX_ERROR_HARDWARE, "The GPU does not stop, so its memory may not be answering; reset it"
    );
}

/* While the GPU runs, the low half may wrap between the two reads. That gives too few, never too many. */
static uint64_t cycles(const struct vortex_gpu *gpu) {
    uint64_t high = get(gpu, VORTEX_REG_CYCLES_HIGH);
    return high << 32 | get(gpu, VORTEX_REG_CYCLES);
}

static enum vortex_status check_ending(struct vortex_gpu *gpu) {
    static const char *const causes[] = {CAUSE_NAMES};
    for (uint32_t core = 0; core < gpu->cores; core++) {
        uint32_t cause, thread;
        set(gpu, VORTEX_REG_SELECT, VORTEX_SELECT(core, 0));
        if (!(cause = get(gpu, VORTEX_REG_CAUSE)))
            continue;
        thread = get(gpu, VORTEX_REG_CAUSE_THREAD);
        return refuse(
            gpu, VORTEX_ERROR_FAULT,
            "Hardware fault: %s, with value 0x%x, at PC 0x%x on core %u, warp %u, lane %u%s",
            cause < sizeof causes / sizeof *causes ? causes[cause] : "unknown",
            get(gpu, VORTEX_REG_CAUSE_VALUE), get(gpu, VORTEX_REG_CAUSE_PC), core, thread >> 8 & 0xFF,
            thread & 0xFF,
            cause == VORTEX_CAUSE_BUS_ERROR ? "; can the GPU reach `memory` and the buffers?" : ""
        );
    }
    if (get(gpu, VORTEX_REG_STATUS) & VORTEX_STATUS_DEADLOCK)
        return refuse(
            gpu, VORTEX_ERROR_FAULT, "Deadlock: every work-item of a group must reach a barrier if any does"
        );
    return VORTEX_OK;
}

enum vortex_status vortex_wait(struct vortex_gpu *gpu, uint64_t max_cycles) {
    uint32_t descriptor = gpu->running;
    enum vortex_status status;
    int late = 0;
    if (!descriptor)
        return refuse(gpu, VORTEX_ERROR_ORDER, "There is no launch to wait for");
    while (!late && vortex_busy(gpu))
        late = max_cycles && cycles(gpu) >= max_cycles && get(gpu, VORTEX_REG_STATUS) & VORTEX_STATUS_BUSY;
    if (late && (status = stop(gpu)))
        return status;
    gpu->running = 0;
    gpu->cycles = cycles(gpu);
    set(gpu, VORTEX_REG_INTERRUPT_STATUS, VORTEX_INTERRUPT_DONE);
    share_memory(gpu);
    for (uint32_t thread = 0; gpu->lines && thread < total_threads(gpu); thread++)
        print_line(gpu, gpu->lines + thread * LINE_BYTES);
    if (get(gpu, VORTEX_REG_ARGUMENT) != descriptor)
        return refuse(gpu, VORTEX_ERROR_HARDWARE, "The GPU was reset or taken over during the launch");
    if ((status = check_ending(gpu)))
        return status;
    return late ? refuse(gpu, VORTEX_ERROR_TIMEOUT, "The kernel was still running at the cycle limit")
                : VORTEX_OK;
}
