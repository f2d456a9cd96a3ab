/* Sums blocks of numbers. -DMISTAKE=n plants one. */
#include <stdio.h>
#include <string.h>
#include <vx_spawn.h>

struct job { char tag; int *sums; };
int squares[64], total, lock;

static void sum_block(void *argument) {
    const struct job *job = argument;
    int *part = __local_mem(8 * sizeof(int)), me = threadIdx.x, start;
    if (MISTAKE != 1)
        start = 8 * blockIdx.x;
    part[me + (MISTAKE == 2)] = squares[start + me + (MISTAKE == 3)];
    for (int half = 4; half; half /= 2) {
        if (MISTAKE != 4 && (MISTAKE != 5 || me < 6))
            __syncthreads();
        if (me < half)
            part[me] += part[me + half];
    }
    if (me == 0) {
        job->sums[blockIdx.x] = part[0];
        while (MISTAKE != 6 && __atomic_exchange_n(&lock, 1, __ATOMIC_ACQUIRE)) {}
        total += part[0];
        __atomic_store_n(&lock, 0, __ATOMIC_RELEASE);
    }
}

int main(void) {
    int sums[8];
    char text[8];
    struct job job = {'j', sums};
    uint32_t blocks = 8, threads = 8;
    if (vx_core_id() == 0)
        for (int i = 0; i < 64; i++)
            squares[i] = i * i;
    if (MISTAKE != 7)
        vx_fence(), vx_barrier(1u << 31, vx_num_cores());
    vx_spawn_threads(1, &blocks, &threads, sum_block, &job);
    vx_fence(), vx_barrier(1u << 31, vx_num_cores());
    strcpy(text, MISTAKE == 8 && total ? "too long a text" : "sums");
    if (vx_core_id() == 0)
        printf("%s %d %d\n", text, sums[0], total);
    return 0;
}
