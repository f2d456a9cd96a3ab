/* Right code that looks suspicious. Each kernel has x = 1, 2, ... and as many zeros in o. */
typedef struct { char tag; int value; } padded;
kernel void padding(global int *x, global padded *o) {
    padded records[2];
    int i = get_global_id(0), which = x[i] & 1;
    records[which].tag = 1;
    records[which].value = x[i];
    if (i % 2 == 0)
        o[i / 2] = records[which];
}
kernel void three_of_four(global int *x, global float3 *o) {
    float3 v;
    int i = get_global_id(0);
    v.x = x[i], v.y = 1, v.z = 2;
    if (i % 4 == 0)
        o[i / 4] = v;
}
kernel void set_only_where_used(global int *x, global int *o) {
    int i = get_global_id(0), value, bits;
    float scale;
    bool odd = x[i] & 1;
    if (odd)
        value = x[i], scale = 0.5f;
    bits = bits & ~3 | 1;
    o[i] = (odd && value > 9 ? exp(scale) : 0) + (bits & 3);
}
kernel void raising_a_flag(global int *x, global int *o) {
    if (x[get_global_id(0)] > 5)
        o[0] = 1;
}
kernel void neighbouring_bytes(global int *x, global uchar *o) { o[get_global_id(0)] += 1; }
kernel void last_group_sums(global int *x, global int *o) {
    local bool last;
    o[2 + get_global_id(0) / 2] = 1;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        last = atomic_inc(o) == get_num_groups(0) - 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (last)
        atomic_add(o + 1, o[2 + get_local_id(0)]);
    if (last && get_local_id(0) == 0)
        o[0] = 0;
}
kernel void spin_lock(global int *x, global int *o) {
    if (get_local_id(0) % 50 == 0) {
        while (atomic_cmpxchg(o, 0, 1)) {}
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        o[1] += x[get_global_id(0)];
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        atomic_xchg(o, 0);
    }
}
kernel void atomic_flag_and_data(global int *x, global atomic_int *flags) {
    int i = get_global_id(0);
    if (i % 256 == 200) {
        x[i - 1] = 5;
        atomic_store(flags + i, 1);
    } else if (i % 256 == 3) {
        while (!atomic_load(flags + i + 197)) {}
        x[i] = x[i + 196];
    }
}
kernel void within_a_sub_group(global int *x, global int *o) {
    local int values[256];
    int me = get_local_id(0);
    values[me] = x[me];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    o[get_global_id(0)] = values[me ^ 1] + sub_group_reduce_add(me);
}
kernel void swapped_pointers(global int *x, global int *o) {
    local int even[256], odd[256];
    local int *from = even, *to = odd;
    event_t copy = async_work_group_copy(even, x + 256 * get_group_id(0), 256, 0);
    wait_group_events(1, &copy);
    for (int round = 0; round < x[2]; round++) {
        to[get_local_id(0)] = from[255 - get_local_id(0)] + 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        local int *other = from;
        from = to, to = other;
    }
    global int *end = o + get_global_size(0);
    end[-1 - (int)get_global_id(0)] = from[get_local_id(0)];
}
kernel void library_calls(global int *x, global float *o) {
    int i = get_global_id(0), exponent;
    float cosine, sine = sincos((float)x[i] * 1e6f, &cosine);
    o[i] = frexp(sine, &exponent) + exponent + pow(cosine * cosine, 0.3f) + (long)x[i] * 99999999999 / (i + 7);
    if (i == 5)
        printf("%s %d %.2f %v2hlx\n", "item", i, o[i], (int2)(i));
}
kernel void adding_floats(global int *x, volatile global float *o) {
    union { uint bits; float number; } old, sum;
    do {
        old.number = *o;
        sum.number = old.number + x[get_global_id(0)];
    } while (atomic_cmpxchg((volatile global uint *)o, old.bits, sum.bits) != old.bits);
}
kernel void wide_atomics(global int *x, global long *o) {
    atom_add(o, (long)x[get_global_id(0)] << 20);
    atom_max(o + 1, (long)x[get_global_id(0)]);
}
