// Each block reverses its part of an array through local memory, twice over with a twist, in Vortex's style.
#include <algorithm>
#include <assert.h>
#include <math.h>
#include <vx_spawn.h>

struct arguments {
    uint32_t blocks, block_size, live;
    uint64_t source, target;
};

void kernel(arguments *__UNIFORM__ arg) {
    auto tile = static_cast<float *>(__local_mem(blockDim.x * sizeof(float)));
    auto source = reinterpret_cast<float *>(arg->source) + blockIdx.x * blockDim.x;
    auto target = reinterpret_cast<float *>(arg->target) + blockIdx.x * blockDim.x;
    uint32_t own = threadIdx.x, live = std::min(arg->live, blockDim.x);
    assert(own < blockDim.x);
    if (own >= live)
        return;
    tile[own] = source[own];
    __syncthreads();
    float mirrored = tile[live - 1 - own];
    __syncthreads();
    tile[own] = fmax(mirrored, 0.0f);
    __syncthreads();
    target[own] = tile[(own + 1) % live];
}

int main() {
    auto arg = reinterpret_cast<arguments *>(csr_read(VX_CSR_MSCRATCH));
    return vx_spawn_threads(1, &arg->blocks, &arg->block_size, (vx_kernel_func_cb)kernel, arg);
}
