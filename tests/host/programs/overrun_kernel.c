#include <vx_intrinsics.h>

/* Word 0 of the buffer says which of its words to set. */
int main(void) {
    volatile int *words = (int *)csr_read(VX_CSR_MSCRATCH);
    words[words[0]] = 1;
    return 0;
}
