#include "macros.h"

mark smallest
    li a0, DATA
    li a1, 42
    sw a1, 0(a0)
    end

one_warp integers
    input a0, 0
    input a1, 1
.irp name, add, sub, sll, slt, sltu, xor, srl, sra, or, and, mul, mulh, mulhsu, mulhu, div, divu, rem, remu
    \name a2, a0, a1
    log a2
.endr
    .insn r 0x33, 5, 7, a2, a0, a1
    log a2
    .insn r 0x33, 7, 7, a2, a0, a1
    log a2
    end

one_warp immediates
    li a0, -16
    srai a1, a0, 2; log a1
    srli a1, a0, 28; log a1
    slli a1, a0, 27; log a1
    addi a1, a0, -2048; log a1
    slti a1, a0, -15; log a1
    sltiu a1, a0, -1; log a1
    xori a1, a0, -1; log a1
    ori a1, a0, 0x7F5; log a1
    andi a1, a0, 0x7FF; log a1
    lui a1, 0xFFFFF; log a1
mark immediates_auipc
    auipc a1, 0x80000; log a1
    addi zero, a0, 1; log zero
    end

one_warp branches
    input a0, 0
    input a1, 1
.irp name, beq, bne, blt, bge, bltu, bgeu
    li a2, 1
    \name a0, a1, 1f
    li a2, 0
1:  log a2
.endr
    end

one_warp jumps
    jal a0, 1f
mark jumps_first_link
    log_value 99
1:  log a0
    la a0, 2f + 9
    jalr a0, -8(a0)  // bit 0 of the target is dropped, and the base is read before the link is written
mark jumps_second_link
    log_value 99
2:  log a0
    end

// Each slow result is read, overwritten or has its source overwritten by the next instruction.
one_warp hazards
    li a0, 1000
    li a1, 7
    li a4, DATA
    div a2, a0, a1; addi a2, a2, 1; log a2
    div a2, a0, a1; li a2, 5; log a2
    mv a3, a1; rem a2, a0, a3; li a3, 9; log a2
    lw a2, 0(a4); li a2, 6; log a2
    lw a2, 256(a4); mul a2, a2, a1; mul a2, a2, a2; log a2
    sw a0, 8(a4); lw a2, 8(a4); sw a1, 8(a4); log a2
    fcvt.s.w fa0, a0; fsqrt.s fa1, fa0; fmv.s fa1, fa0; fmadd.s fa1, fa1, fa1, fa1; fcvt.w.s a2, fa1; log a2
    end

.macro float_inputs
    input a0, 0; fmv.w.x fa0, a0
    input a1, 1; fmv.w.x fa1, a1
.endm

one_warp square_root_down
    float_inputs
    fsqrt.s fa2, fa0, rdn; log_float fa2
    end

one_warp sum_minimum_maximum
    float_inputs
    fadd.s fa2, fa0, fa1, rne; log_float fa2
    fmin.s fa2, fa0, fa1; log_float fa2
    fmax.s fa2, fa0, fa1; log_float fa2
    end

one_warp dynamic_rounding
    float_inputs
.irp mode, 0, 1, 2, 3, 4
    csrwi frm, \mode
    fcvt.w.s a2, fa0, dyn
    log a2
.endr
    end

one_warp flags
    float_inputs
    log_csr fcsr
    lanes 0b0011
    fdiv.s fa2, fa0, fa1
    lanes -1
    log_csr fflags
    fdiv.s fa2, fa0, fa1
    fadd.s fa2, fa1, fa1
    log_csr fflags
    fdiv.s fa2, fa0, fa1
    csrwi fflags, 0  // the division before it must not raise its flags afterwards
    log_float fa2
    log_csr fflags
    end

all_warps add_vectors
    input a0, 0
    input a1, 1
    add a0, a0, a1
    log a0
    end
