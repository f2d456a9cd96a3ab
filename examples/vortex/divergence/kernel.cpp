#include <vx_spawn.h>

#include "common.h"

static void body(kernel_arg_t *__UNIFORM__ arg) {
    reinterpret_cast<uint32_t *>(arg->results)[blockIdx.x] = compute(blockIdx.x);
}

int main() {
    auto arg = reinterpret_cast<kernel_arg_t *>(csr_read(VX_CSR_MSCRATCH));
    return vx_spawn_threads(1, &arg->count, nullptr, (vx_kernel_func_cb)body, arg);
}
