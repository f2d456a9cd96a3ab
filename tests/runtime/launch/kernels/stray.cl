kernel void fill(global int *a, global int *b) {
    a[get_global_id(0)] = 1;
}

kernel void poke(global char *a, global int *b, int at) {
    printf("before\n");
    a[at] = 1;
}

kernel void count(global int *a, global int *b, int at) {
    atomic_inc(a + at);
}

kernel void peek(global int *a, global int *b, int at) {
    b[0] = a[at];
}

kernel void follow(global const uint *addresses) {
    *(global int *)addresses[get_global_id(0)] = 5;
}

kernel void spill(global int *a) {
    volatile int scratch[40];
    for (int i = 0; i < 40; i++) scratch[i] = a[0];
    a[get_global_id(0) + 1] = scratch[39];
}
