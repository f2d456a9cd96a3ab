/* The 2020 API: nested __if on conditions that differ between lanes, with a library call inside. */
#include <vx_print.h>

#include "harness.h"

static volatile uint64_t divisor = 1000;

static void kernel(void *argument) {
    int thread = thread_index(), value;
    __if (thread & 2) {
        __if (thread % 3 == 0) value = 1;
        __else value = (1ull << (3 * thread)) / divisor;
        __endif
    } __else {
        value = 3;
        __if (thread > 8) value = 4;
        __endif
    }
    __endif
    ((int *)OUTPUT)[thread] = value + *(int *)argument;
}

int main(void) {
    const int *sizes = INPUT;
    int offset = 100;
    vx_spawn_warps(sizes[0], sizes[1], kernel, &offset);
    vx_prints("sum ");
    vx_printx(((int *)OUTPUT)[0] + ((int *)OUTPUT)[15]);
    vx_printv("warps ", vx_num_warps());
    return 0;
}
