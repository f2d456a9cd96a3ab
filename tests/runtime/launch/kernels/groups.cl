kernel void reverse(global int *x, local int *scratch) {
    uint id = get_local_id(0);
    scratch[id] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = scratch[get_local_size(0) - 1 - id];
}

kernel void transpose_tiles(global const int *in, global int *out) {
    local int tile[2][2];
    uint x = get_local_id(0), y = get_local_id(1), at = get_global_id(1) * get_global_size(0) + get_global_id(0);
    tile[y][x] = in[at];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[at] = tile[x][y];
}

/* Clang would make `first` private if it compiled straight for RISC-V. */
kernel void share_scalar(global int *x) {
    local int first;
    if (get_local_id(0) == 0)
        first = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = first;
}

/* With `noalias`, the last load would be served by the first. */
kernel void restricted(global int *restrict x, global int *restrict out) {
    int before = x[0];
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 1)
        x[get_local_id(0) - 1] = 7;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[get_local_id(0)] = x[0] - before;
}

__attribute__((noinline)) float rotate_once(local float *ring, float value) {
    ring[get_local_id(0)] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = ring[(get_local_id(0) + 1) % get_local_size(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}

/* Groups meet different numbers of barriers, in a call, with an over-aligned private array live. */
kernel void rotate_by_group(global float *x, local float *ring) {
    volatile float16 kept[2];
    kept[get_local_id(0) & 1].s7 = get_global_id(0);
    float value = x[get_global_id(0)];
    for (uint turn = 0; turn < get_group_id(0); turn++)
        value = rotate_once(ring, value);
    x[get_global_id(0)] = value + 1000 * kept[get_local_id(0) & 1].s7;
}

kernel void mixed_locals(global long *out, local char *bytes, local long *longs) {
    local char odd[3];
    local int4 vector;
    local int first[1], second[1];
    local int *both[2] = {first, second};
    uint id = get_local_id(0);
    bytes[id] = odd[id] = id + 1;
    longs[id] = (long)(id + 1) << 40;
    if (id < 2)
        both[id][0] = 100 * (id + 1);
    else
        vector = (int4)(get_group_id(0));
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = bytes[2 - id] + odd[2 - id] + longs[2 - id] + first[0] + second[0] + vector.w +
                            (size_t)longs % 8 + (size_t)&vector % 16;
}

kernel void histogram(global const uchar *values, global uint *totals) {
    local uint bins[16];
    for (uint bin = get_local_id(0); bin < 16; bin += get_local_size(0))
        bins[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&bins[values[get_global_id(0)] % 16]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = get_local_id(0); bin < 16; bin += get_local_size(0))
        atomic_add(&totals[bin], bins[bin]);
}

kernel void two_counters(global int *counters) { atomic_add(&counters[get_global_id(0) % 2 * 32], 1); }

/* The group that finishes last adds up what the others stored. */
kernel void last_group_sums(global int *parts, global uint *done, global int *total) {
    local bool last;
    parts[get_global_id(0)] = get_global_id(0);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        last = atomic_inc(done) == get_num_groups(0) - 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_local_id(0); last && i < get_global_size(0); i += get_local_size(0))
        atomic_add(total, parts[i]);
}

/* Gathers every third vector of a group's 15, and scatters them to every second place in reverse. */
kernel void copy(global const short3 *in, global short3 *out, global short3 *plain) {
    local short3 gathered[5], reversed[5];
    uint group = get_group_id(0);
    event_t event = async_work_group_strided_copy(gathered, in + 15 * group, 5, 3, 0);
    prefetch(in, 1);
    wait_group_events(1, &event);
    if (get_local_id(0) == 0)
        for (int i = 0; i < 5; i++)
            reversed[i] = gathered[4 - i];
    barrier(CLK_LOCAL_MEM_FENCE);
    event = async_work_group_strided_copy(out + 10 * group, reversed, 5, 2, 0);
    event = async_work_group_copy(plain + 5 * group, gathered, 5, event);
    wait_group_events(1, &event);
}

/* OpenCL leaves this undefined. */
kernel void return_early(global int *x, local int *scratch, uint count) {
    if (get_local_id(0) >= count)
        return;
    scratch[get_local_id(0)] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = scratch[count - 1 - get_local_id(0)];
}

kernel void big_frames(global int *x) {
    volatile int array[600];
    array[get_local_id(0) % 600] = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = array[get_local_id(0) % 600];
}
