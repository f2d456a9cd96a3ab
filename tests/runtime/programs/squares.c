/* Squares the 64 words at 0x10000 in place, and prints a line from each of the first four threads. */
#include <stdio.h>
#include <vx_spawn.h>

#ifndef STATUS
#define STATUS 0
#endif

static void square(void *words) {
    uint32_t *word = (uint32_t *)words + blockIdx.x;
    *word *= *word;
    if (blockIdx.x < 4)
        printf("item %u\n", blockIdx.x);
}

int main(void) {
    uint32_t grid = 64;
    vx_spawn_threads(1, &grid, NULL, square, (void *)0x10000);
    return STATUS;
}
