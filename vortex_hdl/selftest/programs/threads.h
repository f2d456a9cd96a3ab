/* How the programs begin. THREADS counts those of all cores. Each has a record of 2^RECORD_SHIFT bytes. */
#include <VX_types.h>
#include <vx_instructions.h>

    .bss
    .balign 64
    .globl  records, records_end
records:
    .zero   THREADS << RECORD_SHIFT
records_end:

    .section .init, "ax"
    .globl  _start
_start:
    csrwi   VX_CSR_RECONVERGE, 1
    csrr    t0, VX_CSR_NUM_WARPS
    la      t1, 1f
    VX_WSPAWN(t0, t1)
1:  li      t0, -1
    VX_TMC(t0)

    /* Every thread goes on from here, with its number in tp and its record's address in gp. */
    .option norelax
    csrr    tp, VX_CSR_MHARTID
    slli    t0, tp, RECORD_SHIFT
    la      gp, records
    add     gp, gp, t0
