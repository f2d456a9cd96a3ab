kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }
kernel void add_five(global int *x) { x[get_global_id(0)] += 5; }
kernel void count(global int *x) { atomic_inc(&x[get_global_id(0) - get_global_offset(0)]); }
kernel void count_rows(global int *x) { atomic_inc(&x[get_global_id(1) * get_global_size(0) + get_global_id(0)]); }

kernel void count_in_groups(global int *x) {
    barrier(CLK_GLOBAL_MEM_FENCE);
    x[get_global_id(0)] += 1;
}

/* 32 words for each item. Dimension 3 does not exist. */
__attribute__((noinline)) void describe(global uint *out) {
    out += 32 * get_global_linear_id();
    for (uint dimension = 0; dimension < 4; dimension++) {
        *out++ = get_global_id(dimension);
        *out++ = get_local_id(dimension);
        *out++ = get_group_id(dimension);
        *out++ = get_global_size(dimension);
        *out++ = get_local_size(dimension);
        *out++ = get_num_groups(dimension);
        *out++ = get_global_offset(dimension);
    }
    *out++ = get_work_dim();
    *out++ = get_local_linear_id();
}

kernel void ids(global uint *out) { describe(out); }

kernel void ids_in_groups(global uint *out) {
    barrier(CLK_LOCAL_MEM_FENCE);
    describe(out);
}

__attribute__((reqd_work_group_size(3, 2, 1))) kernel void fixed(global int *x) {
    x[get_global_id(0)] = 10 * get_local_size(0) + get_local_size(1);
}
