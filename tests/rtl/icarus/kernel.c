/* Integer, float, memory, atomic and divergent work, and the console. Memory that is not written is X. */
#include <vx_intrinsics.h>
#include <vx_spawn.h>

#define ITEMS 8

struct results {
    uint32_t steps[ITEMS], quotients[ITEMS];
    float roots[ITEMS];
    uint32_t total;
};

static void work(void *argument) {
    struct results *results = argument;
    uint32_t item = blockIdx.x, steps = 0;
    for (uint32_t value = item + 1; value != 1; steps++)
        value = value & 1 ? 3 * value + 1 : value / 2;

    volatile uint32_t *local = (uint32_t *)0xFFFF0000 + item;
    volatile uint8_t spilled = item;
    *local = steps;
    results->steps[item] = *local;
    results->quotients[item] = 1000003 * (item + 1) / (spilled + 7u);
    results->roots[item] = __builtin_sqrtf(item * 1.5f + 2.0f) / 3.0f;
    __atomic_fetch_add(&results->total, steps, __ATOMIC_RELAXED);
    *(volatile char *)0x40 = 'a' + item;
}

int main(void) {
    struct results *results = (struct results *)0x80002000;
    uint32_t grid = ITEMS;
    results->total = 0;
    vx_spawn_threads(1, &grid, 0, work, results);
    return 42;
}
