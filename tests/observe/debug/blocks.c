#include <stdio.h>
#include <vx_spawn.h>
struct job { int scale; char tag; int *out; };
int sums[4];
static int square(int x) {
    return x * x;
}
static void kernel(void *argument) {
    struct job *job = argument;
    int *part = __local_mem(16 * sizeof(int));
    int me = threadIdx.x;
    part[me] = square(me + job->scale * blockIdx.x);
    for (int s = 8; s; s /= 2) {
#ifndef RACE
        __syncthreads();
#endif
        if (me < s)
            part[me] += part[me + s];
    }
    if (me == 0)
        job->out[blockIdx.x] = part[0];
}
int main(void) {
    uint32_t grid = 4, block = 16;
    struct job job = {16, 'a', sums};
    vx_spawn_threads(1, &grid, &block, kernel, &job);
    if (vx_core_id() == 0) printf("%d %f\n", sums[0], 1.5);
    return 3;
}
