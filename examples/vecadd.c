/* Adds two vectors, one element to a thread, and checks the sums. Run it with `vortex-hdl run vecadd.c`. */
#include <stdio.h>
#include <vx_spawn.h>

#ifndef LENGTH
#define LENGTH 1000
#endif

static float a[LENGTH], b[LENGTH], sum[LENGTH];
static int wrong, finished_cores;

static void fill(void *unused) {
    a[blockIdx.x] = blockIdx.x;
    b[blockIdx.x] = 0.5f * blockIdx.x;
}

static void add(void *unused) { sum[blockIdx.x] = a[blockIdx.x] + b[blockIdx.x]; }

/* A plain `if` is all that divergence takes: the hardware brings the lanes together again. */
static void check(void *unused) {
    if (sum[blockIdx.x] != 1.5f * blockIdx.x)
        __atomic_fetch_add(&wrong, 1, __ATOMIC_RELAXED);
}

/* main runs on one thread of every core. A core gets the same part of the grid in each launch. */
int main(void) {
    uint32_t grid = LENGTH;
    vx_spawn_threads(1, &grid, NULL, fill, NULL);
    vx_spawn_threads(1, &grid, NULL, add, NULL);
    vx_spawn_threads(1, &grid, NULL, check, NULL);

    /* The core that finishes last reports. */
    if (__atomic_add_fetch(&finished_cores, 1, __ATOMIC_SEQ_CST) < vx_num_cores())
        return 0;
    printf("vecadd: %d of %d sums are right; the last is %g + %g = %g\n", LENGTH - wrong, LENGTH,
           a[LENGTH - 1], b[LENGTH - 1], sum[LENGTH - 1]);
    return wrong != 0;
}
