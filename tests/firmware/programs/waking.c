/* main changes the thread mask by itself. */
#include <vx_intrinsics.h>
#include <vx_print.h>

int source[4] = {7, 7, 7, 7}, target[4];

int main(void) {
    vx_tmc(15);
    int lane = vx_thread_id();
    target[lane] = source[lane] + lane;
    vx_tmc_one();
    vx_printf("%d %d %d %d\n", target[0], target[1], target[2], target[3]);
    return 0;
}
