/* Records how often each thread of a grid ran, what it saw, and where. */
#include "harness.h"

struct launch {
    uint32_t dimension, grid[3], block[3], null_block, explicit_mode;
};

struct record {
    uint32_t runs, block[3], thread[3], core, lane, warps_per_group;
};

static uint32_t flatten(dim3_t position, dim3_t size) {
    return (position.z * size.y + position.y) * size.x + position.x;
}

static void kernel(struct record *records) {
    uint32_t block_size = blockDim.x * blockDim.y * blockDim.z;
    struct record *record = &records[flatten(blockIdx, gridDim) * block_size + flatten(threadIdx, blockDim)];
    __atomic_fetch_add(&record->runs, 1, __ATOMIC_RELAXED);
    for (int axis = 0; axis < 3; axis++) {
        record->block[axis] = blockIdx.m[axis];
        record->thread[axis] = threadIdx.m[axis];
    }
    record->core = vx_core_id();
    record->lane = vx_thread_id();
    record->warps_per_group = __warps_per_group;
}

int main(void) {
    const struct launch *launch = (void *)csr_read(VX_CSR_MSCRATCH);
    csr_write(VX_CSR_RECONVERGE, !launch->explicit_mode);
    int status = vx_spawn_threads(launch->dimension, launch->grid, launch->null_block ? NULL : launch->block,
                                  (vx_kernel_func_cb)kernel, OUTPUT);
    return (void *)csr_read(VX_CSR_MSCRATCH) == launch ? status : 99;
}
