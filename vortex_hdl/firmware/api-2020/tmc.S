/* void vx_tmc(int num_threads). It is a real function, so the compiler keeps no temporary across it. Programs
   call it in the middle of functions, where frames open on some lanes and close on others, or never. */
#include "start/stacks.h"

    .section .text.vx_tmc, "ax"
    .globl  vx_tmc
    .type   vx_tmc, @function
vx_tmc:
    bnez    a0, 1f
    /* The warp stops, and will start again with an empty stack. */
    if_foreign_stacks 1f
    reset_stack
1:  VX_TMC_2020(a0)
    level_stacks
    ret
    .size   vx_tmc, . - vx_tmc
