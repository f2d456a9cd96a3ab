# Two lanes disagree on a branch, with no split around it, as in a binary from another toolchain.
#include <VX_types.h>
#include <vx_instructions.h>

_start:
    li t0, 3
    VX_TMC(t0)
    csrr t0, VX_CSR_THREAD_ID
    beqz t0, 1f
    nop
1:  VX_TMC(zero)
