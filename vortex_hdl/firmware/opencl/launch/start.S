/* Start-up, and the switch between the contexts of a group that is larger than a core. */
#include <VX_types.h>
#include <vx_instructions.h>

#include "descriptor.h"

    .section .init, "ax"
    .globl _start
    .type _start, @function
_start:
    csrwi VX_CSR_RECONVERGE, 1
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

/* Suspends the running context and resumes the next. gp points to a `struct context`, and t1 holds the
 * address to resume at. The caller gives up every other register but s0, which may be its frame pointer.
 *
 * The tmc waits for all the lanes. Those that have no item in the next context stop there, with gp
 * pointing to the scheduler, and carry on when the last context turns them on again. */
    .section .text.__switch_context, "ax"
    .globl __switch_context
    .type __switch_context, @function
__switch_context:
    lw t2, 16(gp)
    sw t1, 0(gp)
    sw sp, 4(gp)
    sw s0, 8(gp)
    lw gp, 12(gp)
    VX_TMC(t2)
    lw t1, 0(gp)
    lw sp, 4(gp)
    lw s0, 8(gp)
    jr t1
    .size __switch_context, . - __switch_context

/* Where a context first resumes. Its saved s0 is the kernel's entry. */
    .globl __begin_context
    .type __begin_context, @function
__begin_context:
    csrr a0, VX_CSR_MSCRATCH
    jr s0
    .size __begin_context, . - __begin_context
