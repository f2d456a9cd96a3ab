# Two warps of four lanes make accesses whose passes are known, and divide at a branch.
#include <VX_config.h>
#include <VX_types.h>
#include <vx_instructions.h>
#ifndef ROUNDS
#define ROUNDS 10
#endif

_start:
    csrwi 0x800, 1
    li t0, 2
    la t1, work
    VX_WSPAWN(t0, t1)
work:
    li t0, -1
    VX_TMC(t0)
    csrr a0, VX_CSR_THREAD_ID
    li s0, 0x100000
    li s1, LMEM_BASE_ADDR
    slli t0, a0, 2
    add a1, s0, t0
    add a4, s1, t0
    slli t0, a0, 6
    add a2, s0, t0
    slli t0, a0, 4
    add a3, s1, t0
    li s2, ROUNDS
    li s3, 0
loop:
stored:     sw a0, 0(a1)
together:   lw t1, 0(a1)
apart:      lw t2, 1024(a2)
banked:     sw t1, 0(a4)
conflicting: sw t2, 256(a3)
    andi t3, a0, 1
    beqz t3, even
odd:        add s3, s3, t1
even:       addi s2, s2, -1  # </script><img src=x onerror="document.title='run'"> & <b>
    bnez s2, loop
atomic:     amoadd.w t4, s3, (s0)
#ifdef FAULT
fault:      lw t4, 0(zero)
#endif
"<i>end</i>":
    VX_TMC(zero)
