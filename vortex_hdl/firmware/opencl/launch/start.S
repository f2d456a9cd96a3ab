/* Start-up: every thread gets a stack, and goes to the entry. */
#include <VX_types.h>
#include <vx_instructions.h>

#include "descriptor.h"

    .section .init, "ax"
    .globl _start
    .type _start, @function
_start:
    csrwi VX_CSR_RECONVERGE, __VX_MODE_AUTOMATIC | __VX_MODE_DIRECTED
    csrr a0, VX_CSR_MSCRATCH
    lw t0, DESCRIPTOR_WARPS(a0)
    la t1, 1f
    VX_WSPAWN(t0, t1)
1:  li t0, -1
    VX_TMC(t0)
    csrr a0, VX_CSR_MSCRATCH
    lw t1, DESCRIPTOR_STACK_STRIDE(a0)
    lw t2, DESCRIPTOR_STACK_TOP(a0)
    lw t3, DESCRIPTOR_ENTRY(a0)
    csrr t0, VX_CSR_MHARTID
    mul t0, t0, t1
    sub sp, t2, t0
    jr t3
    .size _start, . - _start
