#include "macros.h"

// In most cases, input 0 is the thread's address.

one_warp widths
    input a0, 0
    li a1, 0x8182F3F4
    sw a1, 0(a0)
    lb a2, 0(a0); log a2
    lbu a2, 1(a0); log a2
    lh a2, 2(a0); log a2
    lhu a2, 0(a0); log a2
    sb LANE, 1(a0)
    log_word a0
    li a1, 0x12345678
    sh a1, 2(a0)
    lb a2, 3(a0); log a2
    flw fa0, 0(a0); log_float fa0
    end

one_warp same_word
    input a0, 0
    sw LANE, 0(a0)
    log_word a0
    add a1, a0, LANE
    addi a2, LANE, 1
    sb a2, 0(a1)
    log_word a0
    end

// Stores to many lines of one cache set, and sums them up again.
all_warps one_set
    csrr a1, mhartid
    slli a0, a1, 2
    li a2, DATA
    add a0, a0, a2
    li a3, 16384
    li a4, 12
1:  lw a2, 0(a0)
    add a2, a2, a1
    add a2, a2, a4
    sw a2, 0(a0)
    add a0, a0, a3
    addi a4, a4, -1
    bnez a4, 1b
    li a4, 12
    li a5, 0
2:  sub a0, a0, a3
    lw a2, 0(a0)
    add a5, a5, a2
    addi a4, a4, -1
    bnez a4, 2b
    log a5
    end

// Each thread stores in its own stack, and reads its neighbour's through a pointer.
all_warps stacks
    csrr a0, mhartid
    li a1, 0xFFFF0000
    slli a2, a0, 13
    sub sp, a1, a2
    sw a0, -4(sp)
    sb a0, -2047(sp)
    csrr a3, 0xFC1
    bar zero, a3
    xori a2, a0, 5
    slli a2, a2, 13
    sub a2, a1, a2
    log_word a2, -4
    log_word a2, -8
    end

// The argument is an address. Each core stores its number there, and reads once all have.
one_warp shared_or_private
    csrr a0, mscratch
    csrr a1, 0xCC2
    add a2, a0, a1
    sw zero, 0(a0)
    li a3, 0x80000000
    csrr a4, 0xFC2
    fence
    bar a3, a4
    addi a1, a1, 1
    sb a1, 0(a2)
    fence
    bar a3, a4
    fence
    log_word a0
    end

// Core 0 publishes a word that the other cores have cached, and then raises a flag.
.macro message_case name, raise, poll, after
one_warp \name
    lanes 1
    li a0, DATA
    addi a1, a0, 1024
    lw a2, 0(a0)
    log a2
    li a3, 0x80000000
    csrr a4, 0xFC2
    bar a3, a4
    csrr a2, 0xCC2
    bnez a2, 1f
    li a2, 7
    sw a2, 0(a0)
    \raise
1:  \poll
    beqz a2, 1b
    \after
    log_word a0
    end
.endm
.macro raise_by_atomic; amoswap.w zero, a2, (a1); .endm
.macro poll_by_atomic; amoor.w a2, zero, (a1); .endm
.macro raise_by_fence; fence; sw a2, 0(a1); .endm
.macro poll_by_fence; fence; lw a2, 0(a1); .endm
.macro raise_late; li a3, 200; delay a3; raise_by_fence; .endm
.macro poll_by_load; lw a2, 0(a1); .endm
message_case message_by_loads, raise_late, poll_by_load, fence
message_case message_by_atomics, raise_by_atomic, poll_by_atomic, nop
message_case message_by_fences, raise_by_fence, poll_by_fence, fence

one_warp atomics
    input a0, 0
    input a1, 1
    li a3, 5
.irp name, amoadd.w, amoswap.w, amoxor.w, amoor.w, amoand.w, amomin.w, amomax.w, amominu.w, amomaxu.w.aqrl
    sw a3, 0(a0)
    \name a2, a1, (a0)
    log a2
    log_word a0
.endr
    end

one_warp compare_and_swap
    input a0, 0
    input a2, 1
    sw zero, 0(a0)
    addi a1, LANE, 10
    amocas a2, a1, a0
    log a2
    log_word a0
    end

all_warps two_counters
    csrr a0, mhartid
    andi a0, a0, 1
    slli a0, a0, 8
    li a1, DATA
    add a0, a0, a1
    li a1, 1
    amoadd.w a2, a1, (a0)
    log a2
    end

.macro try_store base=a0
    sc.w a2, a1, (\base)
    log a2
.endm

one_warp reservations
    input a0, 0
    addi a3, a0, 4
    addi a1, LANE, 10
    sw zero, 0(a0)
    try_store                                                // never reserved
    lr.w a4, (a0); try_store; try_store                      // succeeds once
    lr.w a4, (a0); sb zero, 3(a0); try_store                 // a store to the word
    lr.w a4, (a0); sw zero, 0(a3); try_store                 // a store to the next word
    lr.w a4, (a0); try_store a3; try_store                   // another address, which spends it
    lr.w a4, (a0); lanes 1; lanes -1; try_store              // a change of mask
    lr.w a4, (a0); amoadd.w zero, zero, (a0); try_store      // an atomic
    log a4
    end

all_warps reservation_and_another_warp
    lanes 1
    li a0, DATA
    li a1, 9
    csrr a3, 0xFC1
    lr.w a4, (a0)
    bar zero, a3
    sc.w a2, a1, (a0)
    log a2
    end

all_warps console
    csrr a0, mhartid
    andi a1, a0, 63
    addi a2, a0, 'A'
    li a3, 3
1:  sb a2, 0x40(a1)
    addi a3, a3, -1
    bnez a3, 1b
    li a2, '\n'
    sb a2, 0x40(a1)
    end

one_warp console_2020
    slli a0, LANE, 16
    addi a1, a0, 'a'
    add a1, a1, LANE
    sw a1, -4(zero)
    addi a1, a0, '\n'
    sw a1, -4(zero)
    end
