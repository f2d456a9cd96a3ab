#include <vx_print.h>
#include <vx_spawn.h>

#include "common.h"

static void greet(kernel_arg_t *__UNIFORM__ arg) {
    auto greeting = reinterpret_cast<const char *>(arg->greeting);
    vx_printf("%s from block %u: a quarter of that is %.2f\n", greeting, blockIdx.x, blockIdx.x / 4.0f);
}

int main() {
    auto arg = reinterpret_cast<kernel_arg_t *>(csr_read(VX_CSR_MSCRATCH));
    return vx_spawn_threads(1, &arg->count, nullptr, (vx_kernel_func_cb)greet, arg);
}
