# Follows a chain of loads, each of which misses, and then exits with STATUS.
#include <VX_config.h>
#ifndef STATUS
#define STATUS 0
#endif

_start:
    li a0, 0x100000
    li a1, 8
1:  lw t0, 0(a0)
    add a0, a0, t0
    slli t1, a1, 8
    add a0, a0, t1
    addi a1, a1, -1
    bnez a1, 1b
    li t0, STATUS
    li t1, IO_EXIT_CODE_ADDR
    sw t0, 0(t1)
    .insn r 0x0B, 0, 0, x0, x0, x0
