/* Each thread gives each unit ROUNDS sets of operands, and leaves a signature of its results in its record.
   lanes.py defines where each unit's signature lies, as UNIT_AT, and the instructions of some, as UNIT_WORDS.
   Those read a0 to a2, or fa0 to fa2, and write a3 or fa3. An atomic's address is gp. */
#define RECORD_SHIFT 6
#include "threads.h"
#include <VX_config.h>

/* A record begins with the thread's scratch word. The signature grows in ra. */
#define TABLE_BYTES (4 * (OPERANDS + SPARE_OPERANDS))

.macro fold value, spare=t0
    add     ra, ra, \value
    srli    \spare, ra, 27
    slli    ra, ra, 5
    or      ra, ra, \spare
.endm

/* Through memory, so that a fault of the FPU's moves is not blamed on other units. */
.macro fold_float value
    fsw     \value, (gp)
    lw      t0, (gp)
    fold    t0
.endm

.macro sign place
    sw      ra, \place(gp)
    li      ra, 0
.endm

/* Points at the thread's operands for round s1. Neighbouring lanes get different ones. */
.macro find_operands pointer
    slli    t0, tp, 3
    sub     t0, t0, tp
    add     t0, t0, s1
    andi    t0, t0, OPERANDS - 1
    slli    t0, t0, 2
    la      \pointer, operands
    add     \pointer, \pointer, t0
.endm

.macro begin_rounds
    li      s1, ROUNDS
8:  find_operands s0
    lw      a0, 0(s0)
    lw      a1, 4(s0)
    lw      a2, 8(s0)
.endm

.macro end_rounds place
    addi    s1, s1, -1
    bnez    s1, 8b
    sign    \place
.endm

.macro integer_unit place, words:vararg
    begin_rounds
    .irp    word, \words
    .insn   4, \word
    fold    a3
    .endr
    end_rounds \place
.endm

/* The result of an instruction is in one of the two registers, and the other keeps what it had. */
.macro float_unit place, words:vararg
    li      a3, 0
    flw     fa3, 0(s0)
    li      s2, 0
    begin_rounds
    flw     fa0, 0(s0)
    flw     fa1, 4(s0)
    flw     fa2, 8(s0)
    /* The five rounding modes take turns. */
    fsrm    s2
    addi    s2, s2, 1
    sltiu   t0, s2, 5
    czero.eqz s2, s2, t0
    .irp    word, \words
    .insn   4, \word
    add     ra, ra, a3
    fold_float fa3
    .endr
    end_rounds \place
.endm

    /* Each bit of the registers from x5 on is 0 in one pass and 1 in the other. The rest are in use. */
    li      ra, 0
    .irp    table, 0, TABLE_BYTES
    li      s1, 0
    find_operands sp
    .irp    n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    flw     f\n, \table + 4 * \n(sp)
    .if     \n > 4
    lw      x\n, \table + 4 * \n(sp)
    .endif
    .endr
    .irp    n, 5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    fold    x\n, x\n
    .endr
    .irp    n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    fsw     f\n, (gp)
    lw      t1, (gp)
    fold    t1
    .endr
    .endr
    sign    REGISTERS_AT

    integer_unit ALU_AT, ALU_WORDS
    integer_unit MULTIPLIER_AT, MULTIPLIER_WORDS
    integer_unit DIVIDER_AT, DIVIDER_WORDS
    integer_unit EXCHANGE_AT, EXCHANGE_WORDS
    float_unit FPU_AT, FPU_WORDS
    float_unit FLOAT_DIVIDER_AT, FLOAT_DIVIDER_WORDS
    float_unit SQUARE_ROOT_AT, SQUARE_ROOT_WORDS
#ifdef MATRIX_AT
    float_unit MATRIX_AT, MATRIX_WORDS
    integer_unit DOT_AT, DOT_WORDS
#endif

    begin_rounds
    .irp    branch, beq, bne, blt, bge, bltu, bgeu
    \branch a0, a1, 1f
    addi    ra, ra, 1
1:  fold    a2
    .endr
    end_rounds BRANCHES_AT

    begin_rounds
    sw      a0, (gp)
    andi    t1, a2, 3
    add     t1, t1, gp
    andi    t2, t1, -2
    .irp    load, lb, lbu
    \load   a3, (t1)
    fold    a3
    .endr
    .irp    load, lh, lhu
    \load   a3, (t2)
    fold    a3
    .endr
    sh      a1, (t2)
    sb      a2, (t1)
    lw      a3, (gp)
    fold    a3
    end_rounds LOAD_STORE_AT

    begin_rounds
    .irp    word, ATOMICS_WORDS
    lw      a3, (gp)
    .insn   4, \word
    fold    a3
    .endr
    end_rounds ATOMICS_AT

    /* A core's threads take the words of local memory in turn: once with a pattern, once with its inverse. */
    csrr    s2, VX_CSR_LOCAL_MEM_BASE
    csrr    s3, VX_CSR_LOCAL_MEM_SIZE
    li      s4, 4 * CORE_THREADS
    addi    t0, s4, -1
    slli    s5, tp, 2
    and     s5, s5, t0
    li      s6, 0
    bgeu    s5, s3, 4f
1:  mv      t1, s5
2:  slli    t2, t1, 15
    add     t2, t2, t1
    xor     t2, t2, s6
    add     t3, t1, s2
    sw      t2, (t3)
    add     t1, t1, s4
    bltu    t1, s3, 2b
    mv      t1, s5
3:  add     t3, t1, s2
    lw      t2, (t3)
    fold    t2
    add     t1, t1, s4
    bltu    t1, s3, 3b
    not     s6, s6
    bnez    s6, 1b
4:  sign    LOCAL_MEMORY_AT

    andi    t0, tp, 31
    addi    t0, t0, 'A'
    sb      t0, IO_COUT_ADDR(zero)
    VX_TMC(zero)

    /* The host fills this: the operands, enough more that none need wrap round, and the inverse of it all. */
    .bss
    .balign 64
    .globl  operands
operands:
    .zero   2 * TABLE_BYTES
