/* The example that docs/divergence.md traces: `if (lane & 1) x = twice(x); else x += 7;` and then a loop. */
    .globl _start
_start:
    csrwi 0x800, 1                      # automatic reconvergence
    li    t0, 0xF
    .insn r 0x0B, 0, 0, x0, t0, x0      # tmc: four lanes
    csrr  a0, 0xCC0                     # the lane's number
    andi  t0, a0, 1
    beqz  t0, even
    jal   twice
    j     loop
even:
    addi  a0, a0, 7
loop:
    addi  a0, a0, -5
    bgtz  a0, loop
    .insn r 0x0B, 0, 0, x0, x0, x0      # tmc 0: the end
twice:
    add   a0, a0, a0
    ret
