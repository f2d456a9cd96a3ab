__attribute__((noinline)) int sum(int a, int b) { return a + b; }
__attribute__((noinline)) int difference(int a, int b) { return a - b; }

kernel void calls(global int *out, int a, int b) {
    out[get_global_id(0)] = get_global_id(0) < 2 ? sum(a, b) : difference(a, b);
}

kernel void spin_lock(global int *lock, volatile global int *counter) {
    while (atomic_cmpxchg(lock, 0, 1)) {}
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    *counter += 1;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_xchg(lock, 0);
}

int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

kernel void recursion(global int *x) { x[get_global_id(0)] = fibonacci(x[get_global_id(0)]); }

/* The lanes leave the first loop at different times, and should run the second together. */
kernel void rejoin(global uint *x) {
    uint value = x[get_global_id(0)];
    for (uint i = 0; i < get_global_id(0) % 4; i++)
        value = value * value + 1;
    for (uint i = 0; i < 200; i++)
        value = value * value + i;
    x[get_global_id(0)] = value;
}
