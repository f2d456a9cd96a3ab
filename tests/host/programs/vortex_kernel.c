/* The kernel of vortex_api.c. */
#include <vx_intrinsics.h>

int main(void) {
    uint32_t *word = (uint32_t *)csr_read(VX_CSR_MSCRATCH), order;
    /* An atomic sees what the host has written since the run began. */
    while (!(order = __atomic_fetch_or(word, 0, __ATOMIC_SEQ_CST))) continue;
    return order == 2 ? *(volatile int *)(order + 2) : 0;
}
