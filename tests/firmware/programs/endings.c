/* Thread 5 ends the program in the way that the host names, while the others wait at a barrier. */
#include <assert.h>
#include <stdlib.h>

#include "harness.h"

enum { RETURN, EXIT, ASSERT, RECURSE };
static const struct { int ending, value; } *const input = INPUT;

NOINLINE static int recurse(int depth) {
    volatile char frame[1000];
    frame[depth] = depth;
    return depth ? recurse(depth - 1) + frame[depth] : 0;
}

static void kernel(void *unused) {
    if (threadIdx.x == 5) {
        if (input->ending == EXIT)
            exit(input->value);
        assert(input->ending != ASSERT);
        if (input->ending == RECURSE)
            *(int *)OUTPUT = recurse(input->value);
    }
    __syncthreads();
}

int main(void) {
    uint32_t block = thread_count();
    vx_spawn_threads(1, NULL, &block, kernel, NULL);
    return input->ending == RETURN ? input->value : 0;
}
