// Each group adds up its part of x.
kernel void sum_groups(global const int *x, global int *sums, local int *partial) {
    int i = get_local_id(0);
    partial[i] = x[get_global_id(0)];
    for (int half_size = get_local_size(0) / 2; half_size; half_size /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < half_size)
            partial[i] += partial[i + half_size];
    }
    if (i == 0)
        sums[get_group_id(0)] = partial[0];
}
