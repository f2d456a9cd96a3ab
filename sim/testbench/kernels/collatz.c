/* Each thread loops for as long as its own number needs, so the warps diverge. Returns the most steps. */
#include <stdio.h>
#include <vx_spawn.h>

static int most;

static void count_steps(void *unused) {
    int steps = 0;
    for (uint32_t value = blockIdx.x + 1; value != 1; steps++)
        value = value % 2 ? 3 * value + 1 : value / 2;
    __atomic_fetch_max(&most, steps, __ATOMIC_RELAXED);
}

int main(void) {
    uint32_t grid = 10;
    vx_spawn_threads(1, &grid, NULL, count_steps, NULL);
    puts("done");
    return most;
}
