kernel void scale(global float *x, float by) { x[get_global_id(0)] *= by; }

kernel void coordinates(global uint *out, char2 weights) {
    size_t x = get_global_id(0), y = get_global_id(1);
    out[(y - get_global_offset(1)) * get_global_size(0) + x] = weights.x * x + weights.y * y;
}

kernel void reverse(global int *x, local int *tile) {
    int mine = x[get_global_id(0)];
    tile[get_local_id(0)] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = 100 * mine + tile[get_local_size(0) - 1 - get_local_id(0)];
}

/* An array that is indexed at run time lives on the stack. */
kernel void on_stack(global int *x) {
    int table[100];
    for (int i = 0; i < 100; i++)
        table[i] = i * (int)get_global_id(0);
    x[get_global_id(0)] = table[x[get_global_id(0)]];
}

constant int squares[] = {0, 1, 4, 9};

kernel void greet(void) { printf("item %d has %d\n", (int)get_global_id(0), squares[get_global_id(0)]); }

kernel void say(void) { printf("hi\n"); }

kernel void spin(volatile global int *flag) {
    while (!*flag) {}
}
