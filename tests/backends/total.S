/* Each core adds up the words that the argument describes, as an address and a count, and stores the sum in
   its own word after those two. */
    .globl _start
_start:
    csrr    a0, mscratch
    lw      a1, 0(a0)
    lw      a2, 4(a0)
    .globl  seed
seed:
    li      a3, 0
1:  lw      t0, 0(a1)
    add     a3, a3, t0
    addi    a1, a1, 4
    addi    a2, a2, -1
    bnez    a2, 1b
    csrr    t0, 0xcc2           /* the core's number */
    slli    t0, t0, 2
    add     t0, t0, a0
    sw      a3, 8(t0)
    .insn r 0x0b, 0, 0, x0, x0, x0

/* Stores the argument over the instruction at `seed`. */
    .globl  patch
patch:
    csrr    a0, mscratch
    la      a1, seed
    sw      a0, 0(a1)
    .insn r 0x0b, 0, 0, x0, x0, x0
