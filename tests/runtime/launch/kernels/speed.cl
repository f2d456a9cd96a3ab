kernel void vecadd(global const uint *x, global const uint *y, global uint *out, uint count) {
    size_t i = get_global_id(0);
    if (i < count)
        out[i] = x[i] + y[i];
}

float churn(float x) {
    for (int i = 0; i < 100; i++)
        x = x * 0.5f + 1;
    return x;
}

kernel void alone(global float *x) { x[get_global_id(0)] = churn(x[get_global_id(0)]); }

kernel void in_groups(global float *x) {
    float value = churn(x[get_global_id(0)]);
    barrier(CLK_GLOBAL_MEM_FENCE);
    x[get_global_id(0)] = value;
}
