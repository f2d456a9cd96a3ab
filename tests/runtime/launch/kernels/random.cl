uint scramble(uint x) {
    if (x & 4)
        return x * 5 + 1;
    return x ^ x >> 3;
}

uint exchange(local uint *scratch, uint value, uint source) {
    scratch[get_local_id(0)] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = scratch[source % get_local_size(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}

__attribute__((noinline)) uint scramble_apart(uint x) { return scramble(x); }

__attribute__((noinline)) uint exchange_apart(local uint *scratch, uint value, uint source) {
    return exchange(scratch, value, source);
}

kernel void random(global uint4 *values, local uint *scratch) {
    values += get_global_id(0);
    uint v0 = values->s0, v1 = values->s1, v2 = values->s2, v3 = values->s3;
    BODY
    *values = (uint4)(v0, v1, v2, v3);
}
