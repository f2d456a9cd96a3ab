/* Calls the function in t2 with automatic reconvergence on, and returns in explicit mode with the same lanes.
   Arguments may lie on the stack, so the return address waits in t6, which library code never uses. */
#include <VX_types.h>
#include <vx_instructions.h>

    .section .text.__vx_call_in_automatic_mode, "ax"
    .globl  __vx_call_in_automatic_mode
    .type   __vx_call_in_automatic_mode, @function
__vx_call_in_automatic_mode:
    mv      t6, ra
    csrwi   VX_CSR_RECONVERGE, 1
    jalr    t2
    VX_SYNC()
    csrwi   VX_CSR_RECONVERGE, 0
    jr      t6
    .size   __vx_call_in_automatic_mode, . - __vx_call_in_automatic_mode
