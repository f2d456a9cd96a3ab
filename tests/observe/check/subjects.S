#include "../../programs/assembly/macros.h"

one_warp everything
    li a0, DATA
    addi a1, LANE, 20
mark product
    mul a2, a1, a1
mark conversion
    fcvt.s.w fa0, a2
mark store
    sw a2, 8(a0)
mark load
    lw a3, 8(a0)
    li a5, '\n'
    sb a5, 0x40(zero)
    sw zero, 0x88(zero)
    log a3
    end

one_warp null_store
mark null_store_pc
    sw zero, 0(zero)
    end

// Uses registers, local memory and a stack that nothing has written, and counters of time.
one_warp undefined
    add a0, s0, s1
    log a0
    log s2
    log_float fs0
    fadd.s fa0, fs1, fs2
    log_csr fflags
    shfl 7, a1, s3, zero
    log a1
    li a2, LOCAL
    sb LANE, 1(a2)
    log_word a2
    log_word a2, -4
    amoadd.w a3, a2, (a2)
    log a3
    log_csr mcycle
    log_csr minstret
    end

one_warp partly_written
    li a2, LOCAL
    sb LANE, 1(a2)
mark partly_written_load
    lw a3, 0(a2)
    end

// Core 0 replaces the word at DATA with 7. Core 1 reads it before and after a fence.
one_warp two_cores
    lanes 1
    li a0, DATA
    csrr a1, 0xCC2
    bnez a1, 1f
    li a2, 7
    sw a2, 0(a0)
    fence
1:  li a3, 0x80000000
    csrr a4, 0xFC2
    bar a3, a4
    addi a1, a1, -1
    bnez a1, 2f
mark before_fence
    lw s2, 0(a0)
    fence
mark after_fence
    lw s3, 0(a0)
2:  end

// Every thread of every core races to update one word, without atomics.
all_warps lost_updates
    li a0, DATA
    li a1, 20
1:  lw a2, 0(a0)
    addi a2, a2, 1
    sw a2, 0(a0)
    addi a1, a1, -1
    bnez a1, 1b
    end

one_warp wait_for_the_host
    li a0, 0x1000  // uncached
mark wait_for_the_host_loop
1:  lw a1, 0(a0)
    beqz a1, 1b
    log a1
    end
