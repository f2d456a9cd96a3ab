// Two kernels in Vortex 3.0's API, which together sum the squares of some numbers.
#include <vx_spawn2.h>

#include "common.h"

__kernel void square(const Arguments *arguments) {
    auto values = reinterpret_cast<uint32_t *>(arguments->values);
    uint32_t index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < arguments->count) values[index] *= values[index];
}

// Each block folds its values in half until one is left, and adds that to the total.
__kernel void sum(const Arguments *arguments) {
    auto values = reinterpret_cast<const uint32_t *>(arguments->values);
    auto part = static_cast<uint32_t *>(__local_mem());
    uint32_t me = threadIdx.x, index = blockIdx.x * blockDim.x + me;
    part[me] = index < arguments->count ? values[index] : 0;
    for (uint32_t half = blockDim.x / 2; half; half /= 2) {
        __syncthreads();
        if (me < half) part[me] += part[me + half];
    }
    if (me == 0) __atomic_fetch_add(reinterpret_cast<uint32_t *>(arguments->total), part[0], __ATOMIC_RELAXED);
}
