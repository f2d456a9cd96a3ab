/* Each block of 2 threads takes TILE_WORDS words of local memory, fills 16 and stores their sum. */
#include "harness.h"

static void kernel(void *argument) {
    volatile int *tile = __local_mem(TILE_WORDS * sizeof(int));
    for (int index = threadIdx.x * TILE_WORDS / 16; index < TILE_WORDS; index += TILE_WORDS / 8)
        tile[index] = blockIdx.x;
    __syncthreads();
    int sum = 0;
    for (int index = 0; index < TILE_WORDS; index += TILE_WORDS / 16)
        sum += tile[index];
    ((int *)OUTPUT)[blockIdx.x] = sum;
}

int main(void) {
    uint32_t grid = 8, block = 2;
    return vx_spawn_threads(1, &grid, &block, kernel, 0);
}
