#define nothing(x) x
#define APPLY(name) \
    kernel void apply_##name(global const float *x, global float *y) { \
        y[get_global_id(0)] = name(x[get_global_id(0)]); \
    }

APPLY(nothing)
APPLY(exp)
APPLY(log)
APPLY(sin)
