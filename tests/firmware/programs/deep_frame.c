/* The 2020 API: each of four threads opens a frame of FRAME_WORDS words. */
#include <vx_intrinsics.h>
#include <vx_spawn.h>

static void kernel(void *argument) {
    volatile int frame[FRAME_WORDS];
    int lane = vx_thread_id();
    frame[lane] = frame[FRAME_WORDS - 1] = lane;
    ((int *)0x20000000)[lane] = frame[lane] + frame[FRAME_WORDS - 1];
}

int main(void) {
    vx_spawn_warps(1, 4, kernel, 0);
    return 0;
}
