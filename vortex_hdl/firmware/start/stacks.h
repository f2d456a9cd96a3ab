/* Assembler macros for the threads' stacks. Thread g owns the 8 KiB below STACK_BASE_ADDR - 8192 g. */
#pragma once
#include <VX_config.h>
#include <VX_types.h>
#include <vx_instructions.h>

/* Thread-local blocks up to this size lie at the top of each stack, where a warp's accesses coalesce. */
#define STACKED_TLS_LIMIT 1024
/* A lane that wakes in the middle of a function stores into a frame that it never opened. */
#define STACK_SLACK 64

.macro load_symbol register, symbol
    lui     \register, %hi(\symbol)
    addi    \register, \register, %lo(\symbol)
.endm

/* Sets sp and tp, with t0 to t2 as scratch. sp is written once, since the hardware may check each write. */
.macro reset_stack
    csrr    t0, VX_CSR_MHARTID
    slli    t1, t0, STACK_LOG2_SIZE
    li      t2, STACK_BASE_ADDR
    sub     t1, t2, t1
    load_symbol t2, __vx_tls_size
    sltiu   tp, t2, STACKED_TLS_LIMIT + 1
    beqz    tp, .Lpast_the_image\@
    sub     t1, t1, t2
    mv      tp, t1
    j       .Lplaced\@
.Lpast_the_image\@:
    load_symbol tp, _end + 4095
    srli    tp, tp, 12
    slli    tp, tp, 12
    mul     t0, t0, t2
    add     tp, tp, t0
.Lplaced\@:
    addi    sp, t1, -STACK_SLACK
.endm

/* Goes to `label` if the program has its own start-up code, whose stacks may lie anywhere. */
.macro if_foreign_stacks label
    .weak   __vx_own_start
    lui     t0, %hi(__vx_own_start)
    beqz    t0, \label
.endm

/* Makes each active lane's stack as deep as lane 0's, with t0 and t1 as scratch. Lanes that have just woken
   then have room for the frames that lane 0 opened alone. */
.macro level_stacks
    if_foreign_stacks .Llevel\@
    VX_SHFL_IDX(t0, sp, zero)
    csrr    t1, VX_CSR_THREAD_ID
    slli    t1, t1, STACK_LOG2_SIZE
    sub     sp, t0, t1
.Llevel\@:
.endm
