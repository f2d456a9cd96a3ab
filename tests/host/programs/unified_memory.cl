__attribute__((overloadable)) int __spirv_SpecConstant(int id, int otherwise);

kernel void scale(global int *global *table, global int *out) {
    out[get_global_id(0)] += __spirv_SpecConstant(7, 1) * (*table)[get_global_id(0)];
}
