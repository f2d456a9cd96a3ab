/* Runs on the CPU of an SoC. GPU_BASE is the address of the GPU's registers, and SYNC_CACHES is what
   flushes the CPU's data caches, or vortex_coherent if it has none. Define both when you compile this. */
#include <stdio.h>

#include "kernels.h"
#include "vortex_launch.h"

static unsigned char memory[64 << 10];
static float x[1000];

int main(void) {
    static struct vortex_gpu gpu = {
        .registers = GPU_BASE, .memory = memory, .memory_bytes = sizeof memory, .sync_caches = SYNC_CACHES
    };
    struct vortex_program program;
    struct vortex_range range = {.dimensions = 1, .global = {1000}};
    float by = 2.5f;
    struct vortex_argument arguments[] = {vortex_buffer(x, sizeof x), vortex_value(&by, sizeof by)};

    for (int i = 0; i < 1000; i++)
        x[i] = (float)i;
    if (vortex_open(&gpu) || vortex_load(&gpu, &program, kernels, sizeof kernels) ||
        vortex_launch(&gpu, &program, "scale", &range, arguments, 2) || vortex_wait(&gpu, 0)) {
        puts(gpu.message);
        return 1;
    }
    printf("x[10] = %d after %lu cycles\n", (int)x[10], (unsigned long)gpu.cycles);
    return 0;
}
