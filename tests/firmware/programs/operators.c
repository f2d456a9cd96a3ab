/* The 2020 API: each thread applies C's integer and float operators to a pair of each. */
#include <math.h>

#include "harness.h"

static void kernel(void *unused) {
    const struct { int i, j; float x, y; } *in = (void *)((char *)INPUT + 16 * vx_thread_gid());
    struct { int integers[4]; float floats[7]; } *out = (void *)((char *)OUTPUT + 44 * vx_thread_gid());
    out->integers[0] = (unsigned)in->i * in->j + in->i;
    out->integers[1] = in->i / in->j;
    out->integers[2] = in->x;
    out->integers[3] = (unsigned)fabsf(in->y);
    out->floats[0] = in->x + in->y;
    out->floats[1] = in->x * in->y;
    out->floats[2] = in->x / in->y;
    out->floats[3] = -in->x * in->y + 0.5f;
    out->floats[4] = sqrtf(fabsf(in->x));
    out->floats[5] = in->i;
    out->floats[6] = (unsigned)in->j;
}

void main() { on_every_thread(kernel); }
