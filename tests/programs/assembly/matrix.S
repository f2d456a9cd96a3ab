#include "macros.h"

.macro mma kind, to, a, b, c; .insn r4 0x5B, \kind, 0, \to, \a, \b, \c; .endm
.macro dot kind, to, a, b;    .insn r 0x5B, \kind, 1, \to, \a, \b; .endm

// DATA has a count of rounds, and from its second line on a record for each thread and round: a, b, c and
// room for the result.
.macro each_record name, instruction:vararg
one_warp \name
    li a3, DATA
    lw a4, 0(a3)
    csrr a5, 0xFC0
    slli a5, a5, 4
    slli a0, LANE, 4
    add a3, a3, a0
1:  lw a0, 64(a3)
    lw a1, 68(a3)
    flw fa0, 72(a3)
    \instruction
    fsw fa0, 76(a3)
    add a3, a3, a5
    addi a4, a4, -1
    bgtz a4, 1b
    log_csr fflags
    end
.endm

.macro dot_to_float kind
    dot \kind, a0, a0, a1
    fmv.w.x fa0, a0
.endm

each_record mma.f16, mma 0, fa0, a0, a1, fa0
each_record mma.bf16, mma 1, fa0, a0, a1, fa0
each_record mma.i8, mma 2, fa0, a0, a1, fa0
each_record mma.u8, mma 3, fa0, a0, a1, fa0
each_record dot.i8, dot_to_float 0
each_record dot.u8, dot_to_float 1
each_record dot.i8.u8, dot_to_float 2

// Input 0 is the mask. Every byte of both operands is 1, and the addend is 100.
one_warp masked
    input a2, 0
    li a0, 0x01010101
    li a1, 100
    fmv.w.x fa0, a1
    tmc a2
    dot 0, a1, a0, a0
mark masked_pc
    mma 2, fa0, a0, a0, fa0
    lanes -1
    log a1
    log_float fa0
    end

// Each warp has eight sums, and so keeps the unit busy.
all_warps stream
    li a0, 0x01010101
    li a4, 200
.irp sum, f1, f2, f3, f4, f5, f6, f7, f8
    fmv.w.x \sum, zero
.endr
    li a3, DATA
1:
.irp number, 1, 2, 3, 4, 5, 6, 7, 8
    mma 2, f\number, a0, a0, f\number
    lw s\number, 0(a3)
.endr
    addi a4, a4, -1
    bgtz a4, 1b
    log_float f7
    end

one_warp chain
    li a0, 0x01010101
    fmv.w.x fa0, zero
.rept 100
    mma 2, fa0, a0, a0, fa0
.endr
    log_float fa0
    end
