/* Kernels that stress what those of kernels.c do not: irregular addresses, bytes, stacks and latency.
 * They follow the same rules, so no branch depends on the data.
 */
#include "kernels.c"

void strided(uint32_t gid, uint32_t nthreads, const args_t *a) {
    const uint32_t *restrict x = a->x;
    uint32_t *restrict out = a->out, n = a->n, stride = a->dim;
    for (uint32_t i = gid; i < n; i += nthreads)
        out[i] = x[i * stride] + 1;
}

void transpose(uint32_t gid, uint32_t nthreads, const args_t *a) {
    const uint32_t *restrict x = a->x;
    uint32_t *restrict out = a->out, n = a->n, dim = a->dim, shift = a->shift;
    for (uint32_t i = gid; i < n; i += nthreads)
        out[i] = x[(i & (dim - 1)) << shift | i >> shift];
}

void gather(uint32_t gid, uint32_t nthreads, const args_t *a) {
    const uint32_t *restrict x = a->x, *restrict index = a->y;
    uint32_t *restrict out = a->out, n = a->n;
    for (uint32_t i = gid; i < n; i += nthreads)
        out[i] = x[index[i]];
}

void scatter(uint32_t gid, uint32_t nthreads, const args_t *a) {
    const uint32_t *restrict x = a->x, *restrict index = a->y;
    uint32_t *restrict out = a->out, n = a->n;
    for (uint32_t i = gid; i < n; i += nthreads)
        out[index[i]] = x[i];
}

/* Blends two images of bytes. */
void bytes(uint32_t gid, uint32_t nthreads, const args_t *a) {
    const uint8_t *restrict x = a->x, *restrict y = a->y;
    uint8_t *restrict out = a->out;
    uint32_t n = a->n;
    for (uint32_t i = gid; i < n; i += nthreads)
        out[i] = (3 * x[i] + y[i] + 2) >> 2;
}

/* The indices depend on the data, so the array must live on the stack. */
void private_array(uint32_t gid, uint32_t nthreads, const args_t *a) {
    const uint32_t *restrict x = a->x;
    uint32_t *restrict out = a->out, n = a->n;
    for (uint32_t i = gid; i < n; i += nthreads) {
        uint32_t table[16], sum = 0, value = x[i];
        for (uint32_t k = 0; k < 16; k++)
            table[k] = value + k;
        for (uint32_t k = 0; k < 8; k++)
            table[value >> 4 * k & 15] += k;
        for (uint32_t k = 0; k < 16; k++)
            sum = (sum << 1) ^ table[k];
        out[i] = sum;
    }
}

/* Every instruction needs the result of the one before it. */
void integer_chain(uint32_t gid, uint32_t nthreads, const args_t *a) {
    const uint32_t *restrict x = a->x;
    uint32_t *restrict out = a->out, n = a->n, iters = a->iters;
    for (uint32_t i = gid; i < n; i += nthreads) {
        uint32_t value = x[i];
        for (uint32_t k = 0; k < iters; k++) {
            value ^= value << 13;
            value ^= value >> 17;
            value = value * 2654435761u + 1;
        }
        out[i] = value;
    }
}
