#include <vortex_matrix.h>

/* A quad takes a tile of each of a, b and c, which are packed. T and SUM are the types. */
kernel void tiles(global const uint *a, global const uint *b, global uint *c) {
    uint quad = get_global_id(0) / 4;
    global SUM *sum = (global SUM *)c + 4 * quad + 2 * vx_quad_row() + vx_quad_column();
    uint length = 8 / sizeof(T);
    a += 4 * quad, b += 4 * quad;
    *sum = vx_mma(vx_load_a((global T *)a, length), vx_load_b((global T *)b, length), *sum);
}

#ifdef SQUARES
__attribute__((noinline)) SUM through(local const T *a, global const T *b, uint side, SUM sum) {
    for (uint k = 0; k < side; k += 8 / sizeof(T))
        sum = vx_mma(vx_gather_a(a + k * side, 1, side), vx_gather_b(b + k * side, 1, side), sum);
    return sum;
}

/* An item for each element of a square. A comes by columns and B by rows. Odd items lag behind. */
kernel void squares(global const T *a, global const T *b, global SUM *c, local T *shared, uint side) {
    uint row = vx_quad_id() / (side / 2) * 2, column = vx_quad_id() % (side / 2) * 2;
    uint own = (row + vx_quad_row()) * side + column + vx_quad_column();
    uint first = get_group_id(0) * side * side;
    shared[own] = a[first + own];
    SUM sum = vx_mma(vx_gather_a(a + first + row, 1, side), vx_gather_b(b + first + column, 1, side), (SUM)0);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint n = 0; n < own % 2 * side; n++)
        sum += c[first + own] * n;
    c[first + own] = through(shared + row, b + first + column, side, sum);
}
#endif

#ifdef WAITS
/* The items take turns, and so leave the loop one by one. */
kernel void waits(global const T *a, global SUM *c, volatile global int *turn) {
    for (bool done = false; !done;)
        if ((done = atomic_add(turn, 0) == get_local_id(0)))
            atomic_inc(turn);
    c[get_local_id(0)] = vx_mma(vx_load_a(a, 0), vx_load_b(a, 0), (SUM)0);
}
#endif
