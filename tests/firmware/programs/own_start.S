/* Sets neither sp nor gp. */
#include <VX_config.h>
#include <vx_instructions.h>

_start:
    call    vx_perf_dump
    li      t0, 7
    sw      t0, IO_EXIT_CODE_ADDR(zero)
    VX_TMC(zero)
