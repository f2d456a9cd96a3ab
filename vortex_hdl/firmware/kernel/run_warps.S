/* __vx_run_warps, of run_warps.h. Lanes that wake hold none of lane 0's registers, so C cannot do this.
   The job reaches them through mscratch, which gets its old value back. */
#include "start/stacks.h"

#define JOB_FUNCTION 0
#define JOB_ARGUMENT 4
#define JOB_LANE_MASK 8

.macro run_job
    csrr    t0, VX_CSR_MSCRATCH
    lw      t0, JOB_LANE_MASK(t0)
    VX_TMC(t0)
    level_stacks
    csrr    t0, VX_CSR_MSCRATCH
    lw      t1, JOB_FUNCTION(t0)
    lw      a0, JOB_ARGUMENT(t0)
    jalr    t1
.endm

.macro wait_for_other_warps
    li      t0, 1
    VX_WSPAWN(t0, zero)
.endm

    .section .text.__vx_run_warps, "ax"
    .globl  __vx_run_warps
    .type   __vx_run_warps, @function
__vx_run_warps:
    addi    sp, sp, -16
    sw      ra, 12(sp)
    wait_for_other_warps
    csrrw   t0, VX_CSR_MSCRATCH, a1
    sw      t0, 8(sp)
    la      t1, .Lother_warps
    VX_WSPAWN(a0, t1)
    run_job
    li      t0, 1
    VX_TMC(t0)
    wait_for_other_warps
    lw      t0, 8(sp)
    csrw    VX_CSR_MSCRATCH, t0
    lw      ra, 12(sp)
    addi    sp, sp, 16
    ret

.Lother_warps:
    run_job
    VX_TMC(zero)
    .size   __vx_run_warps, . - __vx_run_warps
