/* OpenCL C 2.0, which reaches the device only as SPIR-V. */
kernel void collect(global const int *in, global long *out) {
    int x = in[get_global_id(0)];
    out += 7 * get_global_id(0);
    out[0] = work_group_reduce_add((long)x << 20);
    out[1] = work_group_scan_inclusive_max(x);
    out[2] = work_group_scan_exclusive_add(x);
    out[3] = work_group_reduce_min((float)x);
    out[4] = work_group_broadcast(x, get_local_size(0) - 2);
    out[5] = work_group_any(x == 99) != 0;
    out[6] = work_group_all(x != 99) != 0;
}

__attribute__((noinline)) int space_of(int *pointer) {
    return 100 * (to_global(pointer) != 0) + 10 * (to_local(pointer) != 0) + (to_private(pointer) != 0);
}

kernel void spaces(global int *out, local int *scratch) {
    int own;
    out[0] = space_of(out), out[1] = space_of(scratch), out[2] = space_of(&own);
}

typedef struct {
    char tag;
    global int *rows[2];
    int last;
} table;

kernel void pointers(global int *a, global int *b, global table *out) {
    table own = {1, {a, b}, 7};
    *out = own;
    own.rows[a[0]][1] = sizeof(table);
}

kernel void histogram(global const uint *values, global uint *totals, local uint *copy) {
    local uint bins[16];
    event_t event = async_work_group_copy(copy, values + 80 * get_group_id(0), 80, 0);
    bins[get_local_id(0) % 16] = 0;
    wait_group_events(1, &event);
    atomic_inc(&bins[copy[79 - get_local_id(0)] % 16]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) < 16)
        atomic_add(&totals[get_local_id(0)], bins[get_local_id(0)]);
}
