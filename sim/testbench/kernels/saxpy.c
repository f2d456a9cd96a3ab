/* y = a * x + y, on the arrays that the launch's argument describes. */
#include <vx_spawn.h>

typedef struct {
    uint32_t count;
    float a;
    const float *x;
    float *y;
} arguments_t;

static void saxpy(void *pointer) {
    const arguments_t *arguments = pointer;
    arguments->y[blockIdx.x] += arguments->a * arguments->x[blockIdx.x];
}

int main(void) {
    arguments_t *arguments = (arguments_t *)csr_read(VX_CSR_MSCRATCH);
    return vx_spawn_threads(1, &arguments->count, NULL, saxpy, arguments);
}
