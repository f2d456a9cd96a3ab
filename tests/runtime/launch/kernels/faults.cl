kernel void store(global int *x, int index) {
    if (get_global_id(0) == 3)
        x[index] = 1;
}

kernel void store_local(local int *scratch, int index) {
    scratch[index] = 1;
}

int descend(volatile global int *x, int depth) { return depth ? descend(x, depth - 1) ^ (*x + depth) * descend(x, 0) : *x; }

kernel void overflow(global int *x) { *x = descend(x, 100000); }

kernel void forever(volatile global int *x) {
    for (;;)
        x[0] = 1;
}
