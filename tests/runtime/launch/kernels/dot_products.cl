#pragma OPENCL EXTENSION cl_khr_integer_dot_product : enable

#define ALL(suffix, Sum, A, B) \
    *out++ = dot(as_##A(a), as_##B(b)); \
    *out++ = dot_4x8packed_##suffix##_##Sum(a, b); \
    *out++ = dot_acc_sat(as_##A(a), as_##B(b), (Sum)c); \
    *out++ = dot_acc_sat_4x8packed_##suffix##_##Sum(a, b, (Sum)c);

kernel void dots(global const uint *in, global uint *out) {
    uint a = in[3 * get_global_id(0)], b = in[3 * get_global_id(0) + 1], c = in[3 * get_global_id(0) + 2];
    out += 16 * get_global_id(0);
    ALL(uu, uint, uchar4, uchar4) ALL(ss, int, char4, char4)
    ALL(us, int, uchar4, char4) ALL(su, int, char4, uchar4)
}
