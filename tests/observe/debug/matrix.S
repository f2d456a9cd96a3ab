#include <vx_instructions.h>

_start:
    li t0, 0xF
    VX_TMC(t0)
    li a0, 0x3C003C00  // 1 and 1
    li a1, 0x40004200  // 2 and 3
    fmv.w.x fa0, zero
product:
    VX_MMA_F16(fa0, a0, a1, fa0)
    li t0, 0x7
    VX_TMC(t0)
    VX_MMA_F16(fa0, a0, a1, fa0)
    VX_TMC(zero)
