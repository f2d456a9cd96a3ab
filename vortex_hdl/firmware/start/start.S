/* Where every core starts, on lane 0 of warp 0. The linker takes this only if no source has a _start.
   .bss is the loader's to clear, so that a host can fill it between loading and starting. */
#include "stacks.h"

#define GLOBAL_BARRIER 0x80000000

    .section .init, "ax"
    .globl  _start, __vx_own_start
    .type   _start, @function
_start:
__vx_own_start:
    .insn   4, __VX_STACK_CHECK_MARK
    /* Loops below diverge. The other warps take the mode with them. */
    csrwi   VX_CSR_RECONVERGE, 1
    csrr    t0, VX_CSR_NUM_WARPS
    la      t1, .Levery_warp
    VX_WSPAWN(t0, t1)

.Levery_warp:
    li      t0, -1
    VX_TMC(t0)
    reset_stack

    /* Fill the thread-local block. */
    load_symbol t0, __vx_tls_image
    load_symbol t1, __vx_tls_image_size
    load_symbol t2, __vx_tls_used
    add     t1, t1, tp
    add     t2, t2, tp
    mv      t3, tp
    bgeu    t3, t1, 2f
1:  lw      t4, 0(t0)
    addi    t0, t0, 4
    sw      t4, 0(t3)
    addi    t3, t3, 4
    bltu    t3, t1, 1b
2:  bgeu    t3, t2, 4f
3:  sw      zero, 0(t3)
    addi    t3, t3, 4
    bltu    t3, t2, 3b

    /* Only lane 0 of warp 0 goes on, once the other warps have stopped. */
4:  csrr    t0, VX_CSR_WARP_ID
    seqz    t0, t0
    VX_TMC(t0)
    VX_WSPAWN(t0, zero)
#if __VX_AUTOMATIC
    load_symbol t0, __vx_mode
    csrw    VX_CSR_RECONVERGE, t0
#else
    csrwi   VX_CSR_RECONVERGE, 0
#endif

    /* The cores share their variables, so constructors run once, and the other cores wait for them. */
    csrr    t0, VX_CSR_CORE_ID
    bnez    t0, 8f
    la      s0, __init_array_start
    la      s1, __init_array_end
    beq     s0, s1, 8f
7:  lw      t1, 0(s0)
    addi    s0, s0, 4
    jalr    t1
    bne     s0, s1, 7b
8:  csrr    t1, VX_CSR_NUM_CORES
    li      t0, 1
    beq     t0, t1, 9f
    fence
    li      t0, GLOBAL_BARRIER
    VX_BAR(t0, t1)
    fence

9:  li      a0, 0
    la      a1, .Lno_arguments
    call    main
    /* main may have left other lanes active. */
    li      t0, 1
    VX_TMC(t0)
    load_symbol t0, __vx_result_mask
    and     a0, a0, t0
    tail    __vx_finish
    .size   _start, . - _start

    .section .rodata.no_arguments, "a"
    .balign 4
.Lno_arguments:
    .word   0
