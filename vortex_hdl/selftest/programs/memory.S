/* All threads together fill the memory from FIRST to END with a pattern, or compare it with that.
   Bit 0 of the argument asks for the comparison, and bit 1 for the inverse of the pattern. */
#define RECORD_SHIFT 4
#include "threads.h"

/* Odd, so that no two words of the pattern are the same. */
#define SPREAD 0x9E3779B1

    csrr    s0, VX_CSR_MSCRATCH
    slli    s1, s0, 30
    srai    s1, s1, 31          /* all ones for the inverse */
    li      s2, SPREAD
    li      s3, END
    li      s4, 4 * THREADS
    li      a0, 0               /* the count of wrong words, */
    li      a1, 0               /* their wrong bits, */
    li      a2, -1              /* and the address of the first */
    li      t0, FIRST
    slli    t1, tp, 2
    add     t0, t0, t1
    bgeu    t0, s3, .Ldone
    andi    s0, s0, 1
    bnez    s0, .Lcompare

.macro pattern
    srli    t1, t0, 2
    mul     t1, t1, s2
    xor     t1, t1, s1
.endm

.Lfill:
    pattern
    sw      t1, (t0)
    add     t0, t0, s4
    bltu    t0, s3, .Lfill
    j       .Ldone

.Lcompare:
    lw      t2, (t0)
    pattern
    beq     t1, t2, 2f
    bnez    a0, 1f
    mv      a2, t0
1:  addi    a0, a0, 1
    xor     t1, t1, t2
    or      a1, a1, t1
2:  add     t0, t0, s4
    bltu    t0, s3, .Lcompare

.Ldone:
    sw      a0, 0(gp)
    sw      a1, 4(gp)
    sw      a2, 8(gp)
    VX_TMC(zero)
