#include "macros.h"

one_warp if_else
    automatic
    andi a0, LANE, 1
    beqz a0, 1f
    take_ticket
    log_mask
    j 2f
1:  take_ticket
    log_mask
2:  log_mask
    end

one_warp loop
    automatic
    input a0, 0
1:  log_mask
    addi a0, a0, -1
    bnez a0, 1b
    log_mask
    end

// The callees lie after the caller, so only call depth makes the lanes meet again.
one_warp calls
    automatic
    li a0, 10
    li a1, 3
    srli a2, LANE, 1
    bnez a2, 1f
    jal plus
    j 2f
1:  jal t0, minus
2:  log a0
    log_mask
    end
plus:
    add a0, a0, a1
    ret
minus:
    sub a0, a0, a1
    jr t0

one_warp pointers
    automatic
    la a1, 1f
    slli a0, LANE, 3
    add a1, a1, a0
    jalr a1
    log a0
    log_mask
    end
1:  li a0, 10; ret
    li a0, 20; ret
    li a0, 30; ret
    li a0, 40; ret

// Lanes 0 and 2 hold the same pointer. The link replaces the pointer only in the lanes that go.
one_warp two_pointers
    automatic
    la ra, 1f
    andi a0, LANE, 1
    bnez a0, 2f
    la ra, 3f
2:  jalr ra
    log_mask
    end
1:  take_ticket
    log_mask
    ret
3:  take_ticket
    log_mask
    ret

one_warp jump_table
    automatic
    la a1, 1f
    slli a0, LANE, 3
    add a1, a1, a0
    li a0, 0
    jr a1
1:  addi a0, a0, 1; nop
    addi a0, a0, 1; j 2f
    addi a0, a0, 10; nop
    addi a0, a0, 10
    log_mask
2:  log a0
    log_mask
    end

one_warp recursion
    automatic
    li sp, 0xFFFF0000
    slli a0, LANE, 13
    sub sp, sp, a0
    input a0, 0
    jal triangle
    log a0
    sync
    log_mask
    end
triangle:
    beqz a0, 1f
    addi sp, sp, -8
    sw ra, 0(sp)
    sw a0, 4(sp)
    addi a0, a0, -1
    jal triangle
    lw a1, 4(sp)
    lw ra, 0(sp)
    add a0, a0, a1
    addi sp, sp, 8
1:  ret

// The odd lanes' block lies after the place where the lanes should meet.
one_warp misordered
    automatic
    andi a0, LANE, 1
    bnez a0, 2f
1:  log_mask
    sync
    log_mask
    end
2:  j 1b

one_warp two_syncs
    automatic
    andi a0, LANE, 1
    bnez a0, 1f
    take_ticket
    sync
    take_ticket
    j 2f
1:  take_ticket
    sync
    take_ticket
2:  log_mask
    end

one_warp early_end
    automatic
    li a0, 1
    bne LANE, a0, 1f
    end
1:  sync
    log_mask
    end

one_warp tmc_waits
    automatic
    andi a0, LANE, 1
    bnez a0, 1f
    li a1, 0b0001
    tmc a1
    log_value 99
    end
1:  log_mask
    li a1, 0b0110
    tmc a1
    log_mask
    end

one_warp split_is_idle
    automatic
    split a1, LANE
    log_mask
    log a1
    split20 LANE
    log_mask
    li a1, 5
    join a1
    join20
    log_mask
    end

one_warp pred_parks
    automatic
    beqz LANE, 2f
    mv a0, LANE
    csrr a2, 0xCC4
1:  log_mask
    addi a0, a0, -1
    snez a1, a0
    pred a1, a2
    bnez a1, 1b
    log_mask
2:  log_mask
    end

one_warp vote_on_a_path
    automatic
    li a1, 1
    addi a3, LANE, 100
    li a4, 1 | 3 << 6
    beqz LANE, 1f
    vote 3, a2, a1
    log a2
    shfl 6, a2, a3, a4
    log a2
1:  end

one_warp mode_off_on_a_path
    automatic
    andi a0, LANE, 1
    bnez a0, 1f
    csrwi 0x800, 0
1:  log_mask
    end

// What the C library does around a call from explicit code.
one_warp mode_on_in_a_split
    sltiu a0, LANE, 3
    split a1, a0
    automatic
    beqz LANE, 1f
    log_mask
1:  sync
    csrwi 0x800, 0
    log_mask
    join a1
    log_mask
    end

mark inherited
    automatic
    li t5, 2
    la t6, 1f
    wspawn t5, t6
1:  begin
    log_csr 0x800
    beqz LANE, 2f
    log_mask
2:  end

all_warps barrier_on_two_paths
    automatic
    li a0, 1
    csrr a1, 0xFC1
    li a2, LOCAL
    csrr a3, mhartid
    slli a4, a3, 2
    add a5, a2, a4
    xori a4, a4, 4 * 15
    add a4, a2, a4
    andi a6, LANE, 1
    bnez a6, 1f
    sw a3, 0(a5)
    bar a0, a1
    j 2f
1:  slli a6, WARP, 4
    add a6, a6, LANE
    delay a6
    sw a3, 0(a5)
    bar a0, a1
2:  log_word a4
    log_mask
    end

one_warp barrier_of_one
    automatic
    li a1, 1
    bnez LANE, 2f
1:  bar zero, a1
    log_mask
    end
2:  j 1b

.macro locked_increment
    li a0, DATA
    li a1, 1
1:  amoswap.w a2, a1, (a0)
    bnez a2, 1b
    lw a3, 64(a0)
    addi a3, a3, 1
    sw a3, 64(a0)
    amoswap.w zero, zero, (a0)
.endm

one_warp spin_lock
    automatic
    locked_increment
    sync
    log_word a0, 64
    log_mask
    end

all_warps spin_lock_everywhere
    automatic
    locked_increment
    end

all_warps reserved_increment
    automatic
    li a0, DATA
1:  lr.w a1, (a0)
    addi a1, a1, 1
    sc.w a2, a1, (a0)
    bnez a2, 1b
    end

// Lane 0 waits, with plain loads, for a flag that the other lanes set further on.
one_warp spin_on_a_load
    automatic
    li a0, DATA
    li a2, 0
    bnez LANE, 2f
1:  lw a1, 0(a0)
    addi a2, a2, 1
    beqz a1, 1b
    log a2
    end
2:  li a1, 1
    sw a1, 0(a0)
    end

// Lane 0 makes 1,500 trips, each with an atomic, while the others wait after the loop.
one_warp directed_loop
    csrwi 0x800, 3
    li a0, DATA
    li a2, 1500
    bnez LANE, 2f
1:  amoadd.w zero, a2, (a0)
    addi a2, a2, -1
    bnez a2, 1b
2:  log_mask
    end

// Lane 0 yields to the others, which see that it has.
one_warp directed_yield
    csrwi 0x800, 3
    li a0, DATA
    bnez LANE, 2f
    yield
    lw a1, 0(a0)
    log a1
    log_csr 0x801
    end
2:  li a1, 7
    sw a1, 0(a0)
    log_csr 0x801
    end

.macro count_cycles_of_a_loop
    li a0, 100
    csrr a1, mcycle
    delay a0
    csrr a2, mcycle
    sub a2, a2, a1
.endm

one_warp converged_cost
    li s0, 0
1:  csrw 0x800, s0
    li s1, 2  // the first round warms the cache
2:  count_cycles_of_a_loop
    addi s1, s1, -1
    bnez s1, 2b
    log a2
    xori s0, s0, 1
    bnez s0, 1b
    end
