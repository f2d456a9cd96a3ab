/* Runs on the CPU of a LiteX SoC: launches a kernel, waits for its interrupt, and checks its results. */
#include <generated/csr.h>
#include <generated/mem.h>
#include <irq.h>
#include <libbase/uart.h>
#include <stdio.h>
#include <system.h>

#include "kernels.h"
#include "vortex_launch.h"

enum { GROUPS = 16, GROUP_SIZE = 16 };

/* The CPU must not write to a cache line that the GPU is using, so these fill whole lines. */
static _Alignas(64) unsigned char memory[64 << 10];
static _Alignas(64) int x[GROUPS * GROUP_SIZE], sums[GROUPS];
static volatile int finished;

static void sync_caches(void) {
    flush_cpu_dcache();
    flush_l2_cache();
}

/* The interrupt is a level, which stays high until vortex_wait. */
static void on_finish(void) {
    vortex_ev_enable_write(0);
    finished = 1;
}

static struct vortex_gpu gpu = {
    .registers = VORTEX_BASE, .memory = memory, .memory_bytes = sizeof memory, .sync_caches = sync_caches,
};

static int sum_groups(const struct vortex_program *program) {
    struct vortex_range range = {.dimensions = 1, .global = {GROUPS * GROUP_SIZE}, .local = {GROUP_SIZE}};
    struct vortex_argument arguments[] = {
        vortex_buffer(x, sizeof x), vortex_buffer(sums, sizeof sums), vortex_local(GROUP_SIZE * sizeof(int)),
    };
    if (vortex_launch(&gpu, program, "sum_groups", &range, arguments, 3))
        return 1;
    finished = 0;
    vortex_ev_enable_write(1);
    while (!finished) {
        /* The CPU is free for other work. */
    }
    return vortex_wait(&gpu, 0);
}

static int right_sums(void) {
    int right = 0;
    for (int group = 0; group < GROUPS; group++) {
        int sum = 0;
        for (int i = 0; i < GROUP_SIZE; i++)
            sum += x[group * GROUP_SIZE + i];
        right += sums[group] == sum;
    }
    return right;
}

int main(void) {
    struct vortex_program program;
    uart_init();
    irq_attach(VORTEX_INTERRUPT, on_finish);
    irq_setmask(irq_getmask() | 1 << VORTEX_INTERRUPT);
    irq_setie(1);

    int failed = vortex_open(&gpu) || vortex_load(&gpu, &program, kernels, sizeof kernels);
    for (int round = 1; round <= 2 && !failed; round++) {
        for (int i = 0; i < GROUPS * GROUP_SIZE; i++)
            x[i] = round * i * i + 1;
        if (!(failed = sum_groups(&program)))
            printf("%d of %d sums right after %lu cycles\n", right_sums(), GROUPS, (unsigned long)gpu.cycles);
    }
    puts(failed ? gpu.message : "The GPU is done");
    puts("Reset the board to return to the BIOS");
    return 0;
}
