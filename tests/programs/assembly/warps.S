#include "macros.h"

// The count is the launch's argument.
.macro spawn_case name, instruction
mark \name
    csrr a0, mscratch
    la a1, 1f
    \instruction a0, a1
1:  csrr a2, 0xCC4
    begin
    lanes 1
    log a2
    end
.endm
spawn_case spawn_2x, wspawn
spawn_case spawn_2020, wspawn20

// The second spawn must wait for the first one's slow warps, whose registers it then finds as they were.
.macro respawn_case name, instruction
one_warp \name
    li a0, 4
    la a1, 1f
    \instruction a0, a1
    la a1, 2f
    \instruction a0, a1
    li a0, 1
    \instruction a0, zero
    log_csr 0xCC3
    log_mask
    li a2, DATA
    log_word a2
    end
1:  begin
    li a3, 100
    delay a3
    addi s0, LANE, 50
    split20 zero  // left on the stack, which the next spawn empties
    end
2:  lanes -1
    log s0
    split a0, zero
    log a0
    li a2, DATA
    li a3, 1
    amoadd.w zero, a3, (a2)
    end
.endm
respawn_case respawn_2x, wspawn
respawn_case respawn_2020, wspawn20

mark spawn_from_warp_2
    li a0, 3
    la a1, 1f
    wspawn a0, a1
    end
1:  csrr a0, 0xCC1
    li a1, 2
    bne a0, a1, 3f
    li a0, 4
    la a1, 2f
    wspawn a0, a1
    end
2:  begin
    lanes 1
    log WARP
3:  end

// Every warp runs the same loop, and looks how far the others are when it is done.
all_warps fairness
    li a0, LOCAL
    slli a1, WARP, 2
    add a1, a1, a0
    li a2, 0
    li a3, 200
1:  addi a2, a2, 1
    sw a2, 0(a1)
    bne a2, a3, 1b
.irp offset, 0, 4, 8, 12
    log_word a0, \offset
.endr
    end

// Warp 0 never waits for anything but a flag that the last warp sets.
all_warps spin_for_a_warp
    li a0, LOCAL
    sw zero, 0(a0)
    li a1, 4
    bar zero, a1
    li a1, 3
    bne WARP, a1, 1f
    sw a1, 0(a0)
1:  lw a2, 0(a0)
    beqz a2, 1b
    log a2
    end

.macro reverse_case name, instruction, base
all_warps \name
    li a0, \base
    slli a1, WARP, 2
    add a2, a0, a1
    xori a1, a1, 12
    add a3, a0, a1
    lw a4, 0(a3)  // a cache now holds the old value
    slli a4, WARP, 5
    delay a4
    sw WARP, 0(a2)
    lanes 0b1101
    li a4, 3
    li a5, 4
    \instruction a4, a5
    log_word a3
    log_mask
    end
.endm
reverse_case reverse_local, bar, LOCAL
reverse_case reverse_global, bar, DATA
reverse_case reverse_2020, bar20, 0x6FFFF000

// Each round adds 1 for each warp between two barriers. Logs the rounds in which the sum was wrong.
all_warps rounds
    lanes 1
    li a0, DATA
    csrr a1, 0xFC1
    li a2, 1
    li s0, 0
    li s1, 0
    li s2, 256
1:  amoadd.w zero, a2, (a0)
    add s0, s0, a1
    bar zero, a1
    lw a3, 0(a0)
    sub a3, a3, s0
    snez a3, a3
    add s1, s1, a3
    bar a2, a1
    addi s2, s2, -1
    bnez s2, 1b
    log s1
    log s0
    end

// Warp 0 meets each other warp at a barrier of their own, the last one first.
all_warps separate_barriers
    lanes 1
    li a0, DATA
    li a1, 2
    beqz WARP, 1f
    bar WARP, a1
    log_word a0
    bar zero, a1
    end
1:  li a2, 100
    delay a2
    csrr a2, 0xFC1
2:  addi a2, a2, -1
    beqz a2, 3f
    sw a2, 0(a0)
    bar a2, a1
    bar zero, a1
    j 2b
3:  end

one_warp small_counts
.irp count, 0, 1
    li a1, \count
    bar zero, a1
    bar20 zero, a1
    li a0, 0x80000000
    bar a0, a1
.endr
    log_mask
    end

// Every lane names another barrier and count. The lowest lane's are the same, modulo the 8 barriers.
all_warps barrier_operands
    slli a0, WARP, 3
    mul a1, LANE, WARP
    add a0, a0, a1
    addi a1, LANE, 4
    bar a0, a1
    log_mask
    end

// Each warp publishes a round's number, and reads that of the opposite warp of the opposite core.
all_warps global_barrier
    lanes 1
    csrr a1, 0xFC2
    csrr a2, 0x023
    li a3, DATA
    slli a4, a2, 2
    xori a5, a4, 4 * 7
    add a4, a4, a3
    add a5, a5, a3
    li a0, 0x80000001
.irp round, 100, 200, 300
    lw a6, 0(a5)
    slli a6, a2, 3
    delay a6
    addi a6, a2, \round
    sw a6, 0(a4)
    fence
    bar a0, a1
    fence
    log_word a5
    bar a0, a1
.endr
    end

// Cores 0 and 2 meet at one barrier, and cores 1 and 3 at another. The first two come long before the others.
one_warp global_pairs
    csrr a2, 0xCC2
    slli a3, a2, 7
    delay a3
    li a4, DATA
    slli a5, a2, 2
    add a5, a5, a4
    addi a3, a2, 10
    sw a3, 0(a5)
    andi a0, a2, 1
    li a1, 0x80000000
    or a0, a0, a1
    li a1, 2
    fence
    bar a0, a1
    fence
    xori a5, a5, 8
    log_word a5
    end

// A core arrives when its last running warp has, here by that warp's stopping.
all_warps global_barrier_after_a_stop
    beqz WARP, 1f
    li a0, 100
    delay a0
    end
1:  li a0, 0x80000000
    csrr a1, 0xFC2
    bar a0, a1
    log_csr 0xCC3
    end

all_warps missing_warp
    li a0, 2
    beq WARP, a0, 1f
    lanes 0b0110
    input a1, 0
mark missing_warp_barrier
    bar a0, a1
1:  end

all_warps crossed_waits
    bnez WARP, 1f
    li a0, 1
mark crossed_waits_spawn
    wspawn a0, zero
1:  li a1, 4
mark crossed_waits_barrier
    bar20 WARP, a1
    end

one_warp missing_core
    csrr a0, 0xCC2
    beqz a0, 1f
    li a0, 0x80000003
    csrr a1, 0xFC2
mark missing_core_barrier
    bar a0, a1
1:  end

one_warp parked_lanes
    automatic
    pred LANE, zero
mark parked_lanes_sync
    sync
    end

one_warp forever
    lanes 0b1010
mark forever_loop
    j forever_loop
