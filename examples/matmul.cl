/* c = a b, for square matrices whose side is a multiple of TILE. */

kernel void plain(global const float *a, global const float *b, global float *c, int side) {
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < side; k++)
        sum += a[row * side + k] * b[k * side + column];
    c[row * side + column] = sum;
}

/* A group makes one tile of c. Its items fetch a tile of a and one of b together, and each uses a row of
 * the one and a column of the other. */
__attribute__((reqd_work_group_size(TILE, TILE, 1)))
kernel void tiled(global const float *a, global const float *b, global float *c, int side) {
    local float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int column = get_global_id(0), row = get_global_id(1), x = get_local_id(0), y = get_local_id(1);
    float sum = 0;
    for (int start = 0; start < side; start += TILE) {
        a_tile[y][x] = a[row * side + start + x];
        b_tile[y][x] = b[(start + y) * side + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * side + column] = sum;
}
