#include "macros.h"

all_warps identities
.irp number, 0xCC0, 0xCC1, 0xCC2, 0xF14, 0xFC0, 0xFC1, 0xFC2, 0xFC3
    log_csr \number
.endr
.irp number, 0x020, 0x021, 0x024, 0x022, 0x025, 0x026, 0x027, 0x023
    log_csr \number
.endr
    end

all_warps active_warps
    li a1, 3
    li a2, 1
    beq WARP, a2, 1f
    li a0, 100
    delay a0
    csrr a0, 0xCC3
    bar zero, a1
    log a0
1:  end

one_warp csr_operations
    li a0, 0xF0
    li a1, 0x3C
    csrw mscratch, a0
    csrrs a2, mscratch, a1; log a2
    csrrc a2, mscratch, a0; log a2
    csrrwi a2, mscratch, 0x15; log a2
    csrrsi a2, mscratch, 0x0A; log a2
    csrrci a2, mscratch, 0x03; log a2
    csrrw a1, mscratch, a1; log a1
    csrrc a2, mscratch, zero
    csrrsi a2, mscratch, 0
    log_csr mscratch
    end

one_warp float_csrs
    li a0, 0xFFFFFF75
    csrw fcsr, a0
    log_csr fcsr; log_csr frm; log_csr fflags
    csrwi frm, 0x19
    csrw fflags, zero
    log_csr fcsr
    end

all_warps sharing
    csrw frm, WARP
    beqz WARP, 1f
    csrr a0, 0xCC2
    addi a0, a0, 10
    csrw mscratch, a0
1:  csrr a1, 0xFC1
    bar zero, a1
    log_csr mscratch
    log_csr frm
    end

one_warp harmless_csrs
    li a0, -1
    li a1, 0
.irp number, 0x180, 0x300, 0x302, 0x303, 0x304, 0x305, 0x341, 0x342, 0x3A0, 0x3B0, 0x744
    csrw \number, a0
    csrr a2, \number
    or a1, a1, a2
.endr
.irp number, 0xF11, 0xF12, 0xF13, 0xB03, 0xB1F, 0xB83, 0xB9F
    csrr a2, \number
    or a1, a1, a2
.endr
    log a1
    csrw 0x025, a0
    log_csr 0x025
    log_csr misa
    mret
    fence
    .insn i 0x0F, 1, x0, x0, 0  // fence.i
    log_mask
    end

one_warp counters
.irp number, 0xB00, 0xC00, 0xB02, 0xC02
    csrr a0, \number
    li a1, 50
    delay a1
    csrr a1, \number
    sub a1, a1, a0
    log a1
.endr
.irp number, 0xB80, 0xC80, 0xB82, 0xC82
    log_csr \number
.endr
    end

one_warp exit_words
    lanes 1
    input a0, 0; sw a0, 0x88(zero)
    input a0, 1; sw a0, 0x88(zero)
    input a0, 2; sw a0, 0x88(zero)
    fence
    end

one_warp exit_word_of_one_core
    csrr a0, 0xCC2
    addi a0, a0, -2
    seqz a0, a0
    sw a0, 0x88(zero)
    fence
    end

one_warp narrow_exit_stores
    li a0, 5
    sb a0, 0x88(zero)
    sh a0, 0x8A(zero)
    end

// Core 1 stops at once, while a warp of it spins. The other cores go on.
.macro stop_case name, instruction
all_warps \name
    csrr a0, 0xCC2
    addi a0, a0, -1
    bnez a0, 2f
1:  bnez WARP, 1b
    input gp, 0
    \instruction
    log_value 99
2:  li a0, 200
    delay a0
    log_mask
    end
.endm
stop_case stop_by_ecall, ecall
stop_case stop_by_ebreak, ebreak

// A program in the manner of riscv-tests: it sets up a machine that has traps, enters its body through
// mret, and numbers its cases in gp. The case that the argument names goes wrong.
.macro machine_setup
    j 2f
1:  csrr t5, mcause
    j 1b
2:
.irp number, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    li x\number, 0
.endr
    csrr a0, mhartid
3:  bnez a0, 3b
    la t0, 4f
    csrw mtvec, t0
    csrwi 0x744, 8
4:  csrwi satp, 0
    li t0, 0x7FFFFFFF
    csrw pmpaddr0, t0
    csrwi pmpcfg0, 0x1F
    csrwi mie, 0
    csrwi medeleg, 0
    csrwi mideleg, 0
    la t0, 1b
    csrw mtvec, t0
    csrwi mstatus, 0
    li a0, 0x2000
    csrs mstatus, a0
    csrwi fcsr, 0
    la t0, 5f
    csrw mepc, t0
    mret
5:
.endm

.macro numbered_cases failed
    csrr s0, mscratch
.irp number, 2, 3, 128, 256
    li gp, \number
    beq gp, s0, \failed
.endr
.endm

mark verdict_in_gp
    machine_setup
    numbered_cases 6f
    fence
    li gp, 1
    ecall
6:  fence
    slli gp, gp, 1
    ori gp, gp, 1
    ecall

mark verdict_in_memory
    machine_setup
    numbered_cases 6f
    li gp, 0
6:  sw gp, 0x88(zero)
    fence
    end
