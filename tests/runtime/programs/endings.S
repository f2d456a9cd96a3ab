/* One way for a run to end, chosen by -DENDING=label. The labels `culprit_*` mark the instructions at fault. */
#include <vx_instructions.h>

#define EXIT_WORD 0x88

    .section .init, "ax"
    .globl _start
_start:
    j       ENDING

halt:
    VX_TMC(x0)

exit_with_argument:
    csrr    t0, mscratch
    sw      t0, EXIT_WORD(x0)
    VX_TMC(x0)

ecall_with_argument:
    csrr    gp, mscratch
    ecall

ebreak_with_argument:
    csrr    gp, mscratch
    ebreak

exit_then_ecall:
    li      gp, 0x80000800
    csrr    t0, mscratch
    sw      t0, EXIT_WORD(x0)
    ecall

/* Lane 1 of warp 1 loads from the argument, and lane 0 from good memory. */
load_in_one_lane:
    li      t0, 2
    la      t1, 1f
    VX_WSPAWN(t0, t1)
    VX_TMC(x0)
1:  li      t0, 3
    VX_TMC(t0)
    csrr    t0, 0xCC0
    csrr    t1, mscratch
    li      t2, 0x20000
    czero.eqz t1, t1, t0
    czero.nez t2, t2, t0
    or      t1, t1, t2
culprit_load:
    lw      t0, 0(t1)
    sw      t0, EXIT_WORD(x0)
    VX_TMC(x0)

store_to_argument:
    csrr    t1, mscratch
    sw      t1, 0(t1)
    VX_TMC(x0)

culprit_illegal:
    .word   0xFFFFFFFF

culprit_csr:
    csrr    t0, 0x7C3

culprit_rounding:
    .insn r 0x53, 5, 0, f0, f0, f0

culprit_underflow:
    VX_JOIN_2020()

culprit_overflow:
    VX_SPLIT_2020(x0)
    j       culprit_overflow

culprit_jump:
    jr      x0

/* Warp 0 waits at barrier 1 and warp 1 at barrier 2, each for two warps. */
crossed_barriers:
    li      t0, 2
    la      t1, 1f
    VX_WSPAWN(t0, t1)
1:  li      t0, 3
    VX_TMC(t0)
    csrr    t0, 0xCC1
    addi    t0, t0, 1
    li      t1, 2
culprit_barrier:
    VX_BAR(t0, t1)
    VX_TMC(x0)

/* Prints a line and a half. */
print_then_spin:
    li      t0, 'a'
    li      t1, '\n'
    sb      t0, 0x40(x0)
    sb      t1, 0x40(x0)
    sb      t0, 0x40(x0)
culprit_spin:
    j       culprit_spin

print_for_ever:
    li      t1, '\n'
1:  sb      t1, 0x40(x0)
    j       1b

disagree:
    li      t0, 3
    VX_TMC(t0)
    csrr    t0, 0xCC0
culprit_branch:
    beqz    t0, 1f
    nop
1:  VX_TMC(x0)

/* Follows a chain of pointers from the argument to a null one: one read after another. */
chase:
    csrr    t0, mscratch
1:  lw      t0, 0(t0)
    bnez    t0, 1b
    VX_TMC(x0)

/* Adds 1 to the word that the argument points to. */
increment:
    csrr    t0, mscratch
    lw      t1, 0(t0)
    addi    t1, t1, 1
    sw      t1, 0(t0)
    VX_TMC(x0)

exit_with_unwritten_register:
    sw      s5, EXIT_WORD(x0)
    VX_TMC(x0)
