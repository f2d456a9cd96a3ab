/* The OpenCL benchmarks. vecadd and sgemm are the twins of those in kernels.c. */

kernel void vecadd(global const uint *x, global const uint *y, global uint *out) {
    size_t i = get_global_id(0);
    out[i] = x[i] + y[i];
}

kernel void sgemm(global const float *a, global const float *b, global float *c, uint dim) {
    size_t column = get_global_id(0), row = get_global_id(1);
    float sum = 0.0f;
    for (uint k = 0; k < dim; k++)
        sum = fma(a[row * dim + k], b[k * dim + column], sum);
    c[row * dim + column] = sum;
}

#define TILE 8

kernel void tiled(global const float *a, global const float *b, global float *c, uint dim) {
    local float a_tile[TILE][TILE], b_tile[TILE][TILE];
    size_t column = get_global_id(0), row = get_global_id(1), x = get_local_id(0), y = get_local_id(1);
    float sum = 0.0f;
    for (uint start = 0; start < dim; start += TILE) {
        a_tile[y][x] = a[row * dim + start + x];
        b_tile[y][x] = b[(start + y) * dim + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint k = 0; k < TILE; k++)
            sum = fma(a_tile[y][k], b_tile[k][x], sum);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * dim + column] = sum;
}

#define GROUP 64

/* Each item adds up a share of the input, and each group its items' sums, in a tree. */
kernel void reduction(global const uint *x, global uint *total, uint count) {
    local uint sums[GROUP];
    size_t item = get_local_id(0);
    uint sum = 0;
    for (size_t i = get_global_id(0); i < count; i += get_global_size(0))
        sum += x[i];
    sums[item] = sum;
    for (uint width = GROUP / 2; width; width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < width)
            sums[item] += sums[item + width];
    }
    if (item == 0)
        atomic_add(total, sums[0]);
}

/* Counts bytes in GROUP bins, first in local memory. */
kernel void histogram(global const uchar *x, global uint *bins, uint count) {
    local uint counts[GROUP];
    size_t item = get_local_id(0);
    counts[item] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t i = get_global_id(0); i < count; i += get_global_size(0))
        atomic_inc(&counts[x[i] % GROUP]);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&bins[item], counts[item]);
}

/* Neighbouring items take very different numbers of steps. */
kernel void collatz(global uint *steps) {
    uint count = 0;
    for (uint value = get_global_id(0) + 1; value != 1; count++)
        value = value % 2 ? 3 * value + 1 : value / 2;
    steps[get_global_id(0)] = count;
}
