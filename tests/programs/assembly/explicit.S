#include "macros.h"

mark reset_state
    csrr a0, 0xCC4
    csrr a1, 0xCC3
    csrr a2, 0x800
    csrr a3, mscratch
    begin
    lanes 1
    log a0; log a1; log a2; log a3
    end

one_warp masks
    li a0, 1
    lanes 0xFFFFFF06
    li a0, 2
    log_mask
    lanes -1
    log a0
    lanes 0xFFFFFFF0
    log_value 99

one_warp counts
.irp count, 3, 1, 5, 0x80000000
    li a0, \count
    tmc20 a0
    log_mask
    lanes -1
.endr
    tmc20 zero
    log_value 99

one_warp split_2x
    input a0, 0
    split a1, a0
    log_mask
    join a1
    log_mask
    log a1
    end

one_warp split_inverted
    input a0, 0
    split_n a1, a0
    log_mask
    join a1
    log_mask
    log a1
    end

one_warp order_2x
    input a0, 0
    split a1, a0
    take_ticket
    join a1
    end

one_warp order_inverted
    input a0, 0
    split_n a1, a0
    take_ticket
    join a1
    end

one_warp order_2020
    input a0, 0
    split20 a0
    take_ticket
    join20
    log_mask
    end

// if (lane & 1) { if (lane & 2) 3 else 1 } else { if (uniform) { if (lane & 2) 2 else 0 } }
one_warp nested_2x
    andi a0, LANE, 1
    srli a1, LANE, 1
    li a2, 1
    split s0, a0
    beqz a0, 3f
    split s1, a1
    beqz a1, 1f
    log_value 3
    j 2f
1:  log_value 1
2:  join s1
    j 6f
3:  split s2, a2
    split s1, a1
    beqz a1, 4f
    log_value 2
    j 5f
4:  log_value 0
5:  join s1
    join s2
6:  log_mask
    log s1
    join s0
    log_mask
    end

// The same, with the 2020 instructions, and a 2.x region innermost on one side.
one_warp nested_2020
    andi a0, LANE, 1
    srli a1, LANE, 1
    split20 a0
    beqz a0, 3f
    split20 a1
    beqz a1, 1f
    log_value 3
    j 2f
1:  log_value 1
2:  join20
    j 6f
3:  split20 zero
    split s1, a1
    beqz a1, 4f
    log_value 2
    j 5f
4:  log_value 0
5:  join s1
    join20
6:  log_mask
    join20
    log_mask
    end

// Warps take turns between a uniform and a divergent 2020 split, which a flag shared by warps would confuse.
all_warps mixed_warps_2020
    and a0, LANE, WARP
    li a1, 20
    li a2, 0
1:  split20 a0
    split20 zero
    addi a2, a2, 1
    join20
    join20
    addi a1, a1, -1
    bnez a1, 1b
    log a2
    log_mask
    end

one_warp deep_stack
    input a0, 0
    mv a1, a0
1:  split20 zero
    addi a1, a1, -1
    bnez a1, 1b
    split a2, zero
    log a2
    join a2
2:  join20
    addi a0, a0, -1
    bnez a0, 2b
    log_mask
    end

// Each split peels off one lane, and the rest nest further.
one_warp peel
    li a0, 0
    csrr a3, 0xFC0
    addi a3, a3, -1
    li a4, -1
1:  sltu a1, a0, LANE
    split a2, a1
    beqz a1, 2f
    addi a0, a0, 1
    j 1b
2:  log a0
3:  join a4
    csrr a5, 0xCC4
    andi a5, a5, 1
    beqz a5, 3b
    csrr a5, 0xCC4
    srl a5, a5, a3
    beqz a5, 3b
    log_mask
    end

one_warp long_token
    input a0, 0
    join a0
    log_mask
    end

one_warp pred_loop
    input a0, 0
    csrr a2, 0xCC4
1:  log_mask
    addi a0, a0, -1
    sgtz a1, a0
    pred a1, a2
    bnez a1, 1b
    log_mask
    end

one_warp pred_inverted
    li ra, 77
    li a2, 0xF6
    pred_n LANE, a2
    log_mask
    li a0, 1
    pred_n a0, a2
    log_mask
    lanes -1
    log ra
    end

one_warp lowest_lane
    lanes 0b1110
    addi a0, LANE, -1
mark lowest_lane_branch
    beqz a0, 1f
    log_value 99
1:  bnez a0, 2f
    log_value 1
2:  la a1, 3f
    slli a0, a0, 2
    add a1, a1, a0
    jr a1
3:  li a0, 2
    log a0
    csrw mscratch, LANE
    log_csr mscratch
    addi a0, LANE, 11
    tmc a0           // 0b1100 from lane 1
    log_mask
    addi a0, LANE, 5
    pred zero, a0    // 0b0111 from lane 2
    log_mask
    end

// The 2020 library's vx_tmc is a function, and returns through an address that only lane 0 holds.
one_warp widen_in_a_function
    li ra, 0
    lanes 1
    li a0, 4
    jal 1f
    log_mask
    end
1:  tmc20 a0
    ret

one_warp votes
    input a0, 0
    input a1, 1
    tmc a1
.irp kind, 0, 1, 2, 3
    vote \kind, a2, a0
    log a2
.endr
    end

one_warp shuffles
    input a0, 0
    input a1, 1
    addi a2, LANE, 100
    tmc a1
.irp kind, 4, 5, 6, 7
    shfl \kind, a3, a2, a0
    log a3
.endr
    end
