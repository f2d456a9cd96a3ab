/* The kernel of vortex_api.c. */
#include <vx_intrinsics.h>

int main(void) {
    uint32_t *word = (uint32_t *)csr_read(VX_CSR_MSCRATCH), order;
    /* With several cores a fence empties the cache, so the load sees what the host writes meanwhile. */
    while (!(order = *(volatile uint32_t *)word)) vx_fence();
    return order == 2 ? *(volatile int *)(order + 2) : 0;
}
