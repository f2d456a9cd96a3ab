// REAL and EXPRESSION come from the build options.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void apply(global const REAL *first, global const REAL *second, global REAL *result) {
    size_t i = get_global_id(0);
    REAL x = first[i], y = second[i];
    result[i] = EXPRESSION;
}
