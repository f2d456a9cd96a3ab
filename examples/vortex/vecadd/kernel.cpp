#include <vx_spawn.h>

#include "common.h"

static void add(kernel_arg_t *__UNIFORM__ arg) {
    auto a = reinterpret_cast<const float *>(arg->a);
    auto b = reinterpret_cast<const float *>(arg->b);
    auto sum = reinterpret_cast<float *>(arg->sum);
    sum[blockIdx.x] = a[blockIdx.x] + b[blockIdx.x];
}

int main() {
    auto arg = reinterpret_cast<kernel_arg_t *>(csr_read(VX_CSR_MSCRATCH));
    return vx_spawn_threads(1, &arg->count, nullptr, (vx_kernel_func_cb)add, arg);
}
