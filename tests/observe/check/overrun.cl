kernel void copy(global const int *source, global int *target, int shift) {
    target[get_global_id(0)] = source[get_global_id(0) + shift];
}

kernel void stage(global const int *source, global int *target, int shift) {
    local int window[4];
    window[get_local_id(0) + shift] = source[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    target[get_global_id(0)] = window[get_local_id(0)];
}
