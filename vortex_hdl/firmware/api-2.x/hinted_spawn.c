/* In a build with hints the linker puts this before vx_spawn_threads, to name each thread of the grid. */
#include <vx_spawn.h>

struct kernel {
    vx_kernel_func_cb function;
    const void *argument;
};

int __real_vx_spawn_threads(uint32_t, const uint32_t *, const uint32_t *, vx_kernel_func_cb, const void *);

static uint32_t linear(dim3_t position, dim3_t shape) {
    return (position.z * shape.y + position.y) * shape.x + position.x;
}

static void run_thread(void *argument) {
    const struct kernel *kernel = argument;
    uint32_t block = linear(blockIdx, gridDim), thread = linear(threadIdx, blockDim);
    __asm__ volatile(__VX_ITEM_HINT " zero, %0, %1" ::"r"(block), "r"(thread) : "memory");
    __VX_NOTE(BEGIN, blockDim.x * blockDim.y * blockDim.z);
    kernel->function((void *)kernel->argument);
    __VX_NOTE(END, 0);
}

int __wrap_vx_spawn_threads(uint32_t dimension, const uint32_t *grid_dim, const uint32_t *block_dim,
                            vx_kernel_func_cb kernel_func, const void *arg) {
    struct kernel kernel = {kernel_func, arg};
    return __real_vx_spawn_threads(dimension, grid_dim, block_dim, run_thread, &kernel);
}
