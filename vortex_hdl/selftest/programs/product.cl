// The product of two square matrices, in tiles that a group shares.
#define TILE 4

kernel void product(global const float *a, global const float *b, global float *c) {
    local float left[TILE][TILE], right[TILE][TILE];
    int side = get_global_size(0), column = get_global_id(0), row = get_global_id(1);
    int x = get_local_id(0), y = get_local_id(1);
    float sum = 0;
    for (int first = 0; first < side; first += TILE) {
        left[y][x] = a[row * side + first + x];
        right[y][x] = b[(first + y) * side + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += left[y][k] * right[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * side + column] = sum;
}
