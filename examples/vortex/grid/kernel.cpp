#include <vx_spawn.h>

#include "common.h"

static uint32_t flatten(const dim3_t &index, const dim3_t &size) {
    return (index.z * size.y + index.y) * size.x + index.x;
}

static void visit(kernel_arg_t *__UNIFORM__ arg) {
    uint32_t thread =
        flatten(blockIdx, gridDim) * blockDim.x * blockDim.y * blockDim.z + flatten(threadIdx, blockDim);
    __atomic_fetch_add(reinterpret_cast<uint32_t *>(arg->visits) + thread, 1, __ATOMIC_RELAXED);
}

int main() {
    auto arg = reinterpret_cast<kernel_arg_t *>(csr_read(VX_CSR_MSCRATCH));
    return vx_spawn_threads(3, arg->grid, arg->block, (vx_kernel_func_cb)visit, arg);
}
