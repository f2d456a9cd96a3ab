/* Mistakes that take several groups, or hide behind atomics, pointers and calls. x is 1, 2, ... */
kernel void between_groups(global int *x, global int *o) {
    if (get_local_id(0) == 0)
        o[0] += x[get_group_id(0)];
}
kernel void barrier_is_not_global(global int *x, global int *o) {
    int i = get_global_id(0);
    o[i] = x[i];
    barrier(CLK_GLOBAL_MEM_FENCE);
    x[i] = o[(i + 1) % get_global_size(0)];
}
kernel void histogram_read_early(global int *x, global int *o) {
    local int counts[256];
    counts[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&counts[x[get_global_id(0)] % 256]);
    atomic_add(&o[get_local_id(0)], counts[get_local_id(0)]);
}
kernel void overwritten_while_read(global int *x, global int *o) {
    local int tile[256];
    int me = get_local_id(0), sum = 0;
    for (int round = 0; round < 2; round++) {
        tile[me] = x[me] + round;
        barrier(CLK_LOCAL_MEM_FENCE);
        sum += tile[0];
    }
    o[get_global_id(0)] = sum;
}
kernel void left_by_another_group(global int *x, global int *o) {
    local int scale;
    if (get_global_id(0) == 0)
        scale = 2;
    barrier(CLK_LOCAL_MEM_FENCE);
    o[get_global_id(0)] = scale;
}
kernel void uninitialised_index(global int *x, global int *o) {
    int order[4];
    order[x[0]] = 0;
    o[get_global_id(0)] = x[order[x[1]]];
}
kernel void uninitialised_bound(global int *x, global int *o) {
    local int count;
    for (int i = 0; i < count; i++)
        atomic_inc(o);
}
__attribute__((noinline)) void fill(int *to, int count) {
    for (int i = 0; i < count; i++)
        to[i] = i;
}
kernel void overrun_in_a_call(global int *x, global int *o) {
    int first[4], second[4];
    fill(second, x[3]);
    fill(first, x[4]);
    o[get_global_id(0)] = first[x[0]] + second[x[0]];
}
kernel void into_the_other_buffer(global int *x, global int *o) {
    x[(int)((uint)o - (uint)x) / 4 * x[0] + get_global_id(0)] = 1;
}
constant int primes[] = {2, 3, 5, 7};
kernel void past_a_table(global int *x, global int *o) { o[get_global_id(0)] = primes[x[3]]; }
kernel void two_barriers(global int *x, global int *o) {
    if (get_local_id(0) < 100) {
        barrier(CLK_LOCAL_MEM_FENCE);
        o[get_global_id(0)] = 1;
    } else {
        o[get_global_id(0)] = 2;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
kernel void one_byte_twice(global int *x, global int *o) {
    ((global char *)o)[get_global_id(0) == 700 ? 3 : get_global_id(0)] = 1 + (get_global_id(0) == 700);
}
