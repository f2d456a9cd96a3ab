# One lane counts down from 5, and both lanes do the rest.
_start:
    li a1, 5
1:  addi a1, a1, -1
    bnez a1, 1b
    li a0, 3
    .insn r 0x0B, 0, 0, x0, a0, x0
    lui a2, 0x100
    lw a3, 0(a2)
    mul a3, a3, a3
    mul a3, a3, a3
    fcvt.s.w fa0, a3
    fsqrt.s fa0, fa0
    fsw fa0, 0(a2)
    .insn r 0x0B, 0, 0, x0, x0, x0
