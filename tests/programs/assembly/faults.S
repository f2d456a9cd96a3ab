#include "macros.h"

// Lanes 1 to 3 of warp 2 run the case, with input 0 in a0, while warp 3 spins unless the argument is set.
.macro faulting name
all_warps \name
    li a0, 2
    beq WARP, a0, 2f
    csrr a1, mscratch
    add a0, a0, a1
1:  bgt WARP, a0, 1b
    end
2:  lanes 0b1110
    input a0, 0
    li a1, 77
.endm

.macro fault name, instruction:vararg
    faulting \name
mark \name\()_pc
    \instruction
    log_value 99
    end
.endm

fault patched, nop
fault load_word, lw a2, 0(a0)
fault load_half, lh a2, 0(a0)
fault load_byte, lbu a2, 0(a0)
fault load_float, flw fa2, 0(a0)
fault load_to_x0, lw zero, 0(a0)
fault store_word, sw a1, 0(a0)
fault store_half, sh a1, 0(a0)
fault atomic, amoadd.w a2, a1, (a0)
fault reserve, lr.w a2, (a0)
fault store_conditional, sc.w a2, a1, (a0)
fault jump, jalr a0
fault misaligned_branch, .word 0x00000363  // beq zero, zero, . + 6
fault untaken_branch, .word 0x00001363     // bne zero, zero, . + 6
fault lone_join, join a1
fault lone_join_2020, join20

faulting store_then_ecall
    li gp, 1
mark store_then_ecall_pc
    sw a1, 0(a0)
    ecall

faulting divergent_jump
    automatic
mark divergent_jump_pc
    jalr a0
    end

faulting dynamic_rounding
    fmv.w.x fa0, zero
    csrw frm, a0
    fadd.s fa1, fa0, fa0, rne
    fsgnj.s fa1, fa0, fa0
mark dynamic_rounding_pc
    fadd.s fa1, fa0, fa0, dyn
    log_value 99
    end

faulting overflow
    li a1, 0
mark overflow_pc
    split20 zero
    addi a1, a1, 1
    sw a1, 0(a0)
    j overflow_pc

// Input 0 is how far sp moves down from the top of the thread's stack.
.macro stack_case name, instruction:vararg
    faulting \name
    csrr a2, mhartid
    slli a2, a2, 13
    li a3, 0xFFFF0000
    sub sp, a3, a2
    sub a0, sp, a0
    sw a0, -4(sp)
    li a1, 1
mark \name\()_pc
    \instruction
    log_mask
    end
.endm
stack_case stack_by_move, mv sp, a0
stack_case stack_by_load, lw sp, -4(sp)
stack_case stack_by_multiply, mul sp, a0, a1

// Every warp writes sp over and over, by each kind of unit. Input 0 is how far the last write moves it down.
all_warps stack_by_all
    input a0, 0
    csrr a2, mhartid
    slli a2, a2, 13
    li a3, 0xFFFF0000
    sub a3, a3, a2
    sw a3, -4(a3)
    fmv.w.x fa3, a3
    li a1, 40
1:  lw sp, -4(a3)
    .rept 6
    mv sp, a3
    .endr
    fmv.x.w sp, fa3
    mv a4, WARP
    delay a4
    addi a1, a1, -1
    bnez a1, 1b
    sub sp, a3, a0
    log_mask
    end

one_warp fault_on_core_2
    csrr a0, 0xCC2
    addi a0, a0, -2
1:  bnez a0, 1b
mark fault_on_core_2_pc
    sw zero, 0(zero)
    end

all_warps healthy
    log_mask
    end

// A stream of loads that ends just short of unmapped memory, which a prefetcher would run into.
one_warp stream
    input a0, 0
    li a1, 32
    li a2, 0
1:  lw a3, 0(a0)
    add a2, a2, a3
    addi a0, a0, 64
    addi a1, a1, -1
    bnez a1, 1b
    log a2
    end
mark code_end
