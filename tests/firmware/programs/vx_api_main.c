/* A main for Vortex's vx_api.c. */
#include "../intrinsics/vx_intrinsics.h"
#include "vx_api.h"

static void mark_thread(void *counts) {
    __atomic_fetch_add((int *)counts + vx_warpID() * 16 + vx_threadID(), 1, 0);
}

static void mark_group(uint8_t *counts, uint8_t *context, uint32_t x, uint32_t y, uint32_t z) {
    const uint32_t *groups = ((struct context_t *)context)->num_groups;
    __atomic_fetch_add((int *)counts + (z * groups[1] + y) * groups[0] + x, 1, 0);
}

int main(void) {
    int *counts = (int *)0x20000000;
    vx_spawnWarps(2, 16, mark_thread, counts);
    vx_wspawn(1, 0);
    struct context_t context = {.num_groups = {48, 6, 3}};
    pocl_spawn(&context, mark_group, counts + 32);
    return 0;
}
