// What the kernels of random_warps.py share.
#include "../../programs/expect.h"

const unsigned ALL = ~0u;
const int MOST_THREADS = 256;

#define START                                                                                   \
    __shared__ unsigned posts[MOST_THREADS], across[MOST_THREADS];                              \
    unsigned x = threadIdx.x, y = threadIdx.y, width = blockDim.x, size = width * blockDim.y;   \
    unsigned b = blockIdx.x, t = y * width + x, l = t % 32, lanes = ALL;                        \
    unsigned v = (b * size + t) * 2654435761u, w = t ^ 0x55, *total = out + b * size + t;       \
    unsigned own[] = {t, t + 1, t + 2, t + 3};                                                  \
    across[t] = 0;
#define END *total += v + w * 9;

// The lane that each kind of shuffle reads.
#define SOURCE(name, lane) \
    __device__ unsigned name(unsigned own, unsigned by, unsigned width) { return lane; }
SOURCE(source, own / width * width + by % width)
SOURCE(source_up, own % width >= by ? own - by : own)
SOURCE(source_down, own % width + by < width ? own + by : own)
SOURCE(source_xor, (own ^ by) / width <= own / width ? own ^ by : own)

void compare(int seed, void (*kernel)(unsigned *, unsigned), dim3 block, unsigned expected) {
    static unsigned *out, results[BLOCKS * MOST_THREADS];
    if (!out) cudaMalloc(&out, sizeof results);
    cudaMemset(out, 0, sizeof results);
    kernel<<<BLOCKS, block>>>(out, TRIPS);
    cudaMemcpy(results, out, sizeof results, cudaMemcpyDeviceToHost);
    unsigned checksum = 0;
    for (unsigned index = 0; index < BLOCKS * MOST_THREADS; index++)
        checksum += results[index] * (2 * index + 1);
    char name[64];
    snprintf(name, sizeof name, "kernel %d in blocks of %u x %u", seed, block.x, block.y);
    expect(checksum, expected, name, __LINE__);
}
