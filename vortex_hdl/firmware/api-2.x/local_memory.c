/* A core starts as many blocks as it has warps for, before it can know how much local memory each takes. */
#include <stdlib.h>
#include <vx_spawn.h>

#include "kernel/complain.h"

/* 32 cores' shares fit between the largest program and the lowest stack. */
#define SPILL_BASE 0xC0000000u
#define CORE_SPILL_BYTES (15u << 20)

void *__vx_spilled_local_mem(uint32_t size) {
    if ((uint64_t)(__local_group_id + 1) * size > CORE_SPILL_BYTES) {
        __vx_complain("error: the blocks of one core ask __local_mem for more than 15 MiB\n");
        abort();
    }
    return (void *)(SPILL_BASE + vx_core_id() * CORE_SPILL_BYTES + __local_group_id * size);
}
