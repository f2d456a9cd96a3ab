/* void vx_perf_dump(void): stores this core's counters where Vortex's host library looks for them.
   Programs with their own start-up code call it with no stack. */
#include <VX_config.h>
#include <VX_types.h>

.macro dump_counter index
    csrr    t1, VX_CSR_MPM_BASE + \index
    csrr    t2, VX_CSR_MPM_BASE_H + \index
    sw      t1, IO_MPM_ADDR + 8 * \index(t0)
    sw      t2, IO_MPM_ADDR + 8 * \index + 4(t0)
.endm

    .section .text.vx_perf_dump, "ax"
    .globl  vx_perf_dump
    .type   vx_perf_dump, @function
vx_perf_dump:
    csrr    t0, VX_CSR_CORE_ID
    li      t1, IO_MPM_STRIDE
    mul     t0, t0, t1
    /* Slot 1 is the exit word. */
    dump_counter 0
    dump_counter 2
    /* The other counters read as zero. */
    addi    t1, t0, 8 * VX_CSR_MPM_COUNT
    addi    t0, t0, 8 * 3
1:  sw      zero, IO_MPM_ADDR(t0)
    sw      zero, IO_MPM_ADDR + 4(t0)
    addi    t0, t0, 8
    bne     t0, t1, 1b
    ret
    .size   vx_perf_dump, . - vx_perf_dump
