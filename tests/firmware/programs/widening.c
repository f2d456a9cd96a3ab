/* The 2019 API: functions that wake lanes and stop warps with their frames open, many times over. */
#include "../intrinsics/vx_intrinsics.h"
#include "vx_api.h"

static volatile int *const counts = (int *)0x20000000;

void count(void) { counts[vx_warpID() * 16 + vx_threadID()]++; }

void work(void) {
    volatile int frame[200];
    vx_tmc(16);
    frame[199] = vx_threadID();
    count();
    counts[32 + vx_warpID() * 16 + vx_threadID()] = frame[199];
    vx_tmc(vx_warpID() == 0);
}

int main(void) {
    unsigned cycles = vx_getCycles(), instructions = vx_getInst();
    for (int launch = 0; launch < 50; launch++) {
        vx_wspawn(2, (unsigned)work);
        work();
    }
    vx_wspawn(1, 0);
    printf("%d %d %d\n", vx_getCycles() > cycles, vx_getInst() > instructions, (int)sizeof(struct context_t));
    return 0;
}
