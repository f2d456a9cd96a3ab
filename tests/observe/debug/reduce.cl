int twice(int value) {
    int result = 2 * value;
    return result;
}
kernel void reduce(global const int *in, global int *out) {
    local int part[256];
    int me = get_local_id(0);
    part[me] = twice(in[get_global_id(0)]);
    for (int half_size = get_local_size(0) / 2; half_size; half_size /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < half_size)
            part[me] += part[me + half_size];
    }
    if (me == 0)
        out[get_group_id(0)] = part[0];
}
