/* The functions whose names begin with two underscores. The fast ones are as exact as the others here. */
#pragma once
#pragma clang system_header
#include "math.h"

#define __VX_FAST(name) __VX_OWN float __##name(float x) { return name(x); }
__VX_FAST(sinf) __VX_FAST(cosf) __VX_FAST(tanf) __VX_FAST(expf) __VX_FAST(exp10f)
__VX_FAST(logf) __VX_FAST(log2f) __VX_FAST(log10f)
__VX_OWN float __powf(float x, float y) { return powf(x, y); }
__VX_OWN void __sincosf(float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }
__VX_OWN float __fdividef(float x, float y) { return x / y; }
__VX_OWN float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }

/* Each is rounded by itself, and never fused with another. */
#define __VX_ROUNDED(T, name, parameters, result) \
    __VX_OWN T __##name##_rn parameters { _Pragma("clang fp contract(off)") return result; }
#define __VX_ARITHMETIC(T, letter)                       \
    __VX_ROUNDED(T, letter##add, (T x, T y), x + y)      \
    __VX_ROUNDED(T, letter##sub, (T x, T y), x - y)      \
    __VX_ROUNDED(T, letter##mul, (T x, T y), x * y)      \
    __VX_ROUNDED(T, letter##div, (T x, T y), x / y)      \
    __VX_ROUNDED(T, letter##rcp, (T x), 1 / x)           \
    __VX_ROUNDED(T, letter##sqrt, (T x), sqrt(x))
__VX_ARITHMETIC(float, f)
__VX_ARITHMETIC(double, d)
__VX_ROUNDED(float, frsqrt, (float x), rsqrt(double(x)))
__VX_ROUNDED(float, fmaf, (float x, float y, float z), fma(x, y, z))
__VX_ROUNDED(double, fma, (double x, double y, double z), fma(x, y, z))

/* The other ways of rounding, for float. The firmware's rounding.c has them. */
#define __VX_DIRECTED(name, way, mode, ...) \
    __device__ float __##name##_##way(__VA_ARGS__) __asm__("__vx_" #name "_" mode);
#define __VX_DIRECTION(way, mode)                                                                 \
    __VX_DIRECTED(fadd, way, mode, float, float) __VX_DIRECTED(fsub, way, mode, float, float)     \
    __VX_DIRECTED(fmul, way, mode, float, float) __VX_DIRECTED(fdiv, way, mode, float, float)     \
    __VX_DIRECTED(fsqrt, way, mode, float) __VX_DIRECTED(fmaf, way, mode, float, float, float)    \
    __VX_OWN float __frcp_##way(float x) { return __fdiv_##way(1, x); }
__VX_DIRECTION(rz, "rtz") __VX_DIRECTION(ru, "rup") __VX_DIRECTION(rd, "rdn")

/* OpenCL's conversions. `kind` is a name without its rounding, and `length` that of the whole name. */
#define __VX_CONVERSION(name, To, From, length, kind, letter)                         \
    __device__ To __##name##_rn(From) __asm__("_Z" #length "convert_" kind "_rte" letter); \
    __device__ To __##name##_rz(From) __asm__("_Z" #length "convert_" kind "_rtz" letter); \
    __device__ To __##name##_ru(From) __asm__("_Z" #length "convert_" kind "_rtp" letter); \
    __device__ To __##name##_rd(From) __asm__("_Z" #length "convert_" kind "_rtn" letter);
#define __VX_CONVERSIONS(T, letter, length)                                     \
    __VX_CONVERSION(T##2int, int, T, 19, "int_sat", letter)                     \
    __VX_CONVERSION(T##2uint, unsigned, T, 20, "uint_sat", letter)              \
    __VX_CONVERSION(T##2ll, long long, T, 20, "long_sat", letter)               \
    __VX_CONVERSION(T##2ull, unsigned long long, T, 21, "ulong_sat", letter)    \
    __VX_CONVERSION(int2##T, T, int, length, #T, "i")                           \
    __VX_CONVERSION(uint2##T, T, unsigned, length, #T, "j")                     \
    __VX_CONVERSION(ll2##T, T, long long, length, #T, "l")                      \
    __VX_CONVERSION(ull2##T, T, unsigned long long, length, #T, "m")
__VX_CONVERSIONS(float, "f", 17)
__VX_CONVERSIONS(double, "d", 18)
__VX_CONVERSION(double2float, float, double, 17, "float", "d")

#define __VX_REINTERPRET(name, To, From) __VX_OWN To __##name(From x) { return __builtin_bit_cast(To, x); }
__VX_REINTERPRET(float_as_int, int, float)
__VX_REINTERPRET(float_as_uint, unsigned, float)
__VX_REINTERPRET(int_as_float, float, int)
__VX_REINTERPRET(uint_as_float, float, unsigned)
__VX_REINTERPRET(double_as_longlong, long long, double)
__VX_REINTERPRET(longlong_as_double, double, long long)
__VX_OWN int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
__VX_OWN int __double2loint(double x) { return __double_as_longlong(x); }
__VX_OWN double __hiloint2double(int high, int low) {
    return __longlong_as_double((unsigned long long)high << 32 | unsigned(low));
}

__VX_OWN int __popc(unsigned x) { return __builtin_popcount(x); }
__VX_OWN int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__VX_OWN int __clz(int x) { return x ? __builtin_clz(x) : 32; }
__VX_OWN int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
__VX_OWN int __ffs(int x) { return __builtin_ffs(x); }
__VX_OWN int __ffsll(long long x) { return __builtin_ffsll(x); }
__VX_OWN unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__VX_OWN unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }
__VX_OWN int __mul24(int x, int y) {
    return unsigned(int(unsigned(x) << 8) >> 8) * unsigned(int(unsigned(y) << 8) >> 8);
}
__VX_OWN unsigned __umul24(unsigned x, unsigned y) { return (x & 0xFFFFFF) * (y & 0xFFFFFF); }
__VX_OWN int __mulhi(int x, int y) { return (long long)x * y >> 32; }
__VX_OWN unsigned __umulhi(unsigned x, unsigned y) { return (unsigned long long)x * y >> 32; }
__device__ long long __mul64hi(long long, long long) __asm__("_Z6mul_hill");
__device__ unsigned long long __umul64hi(unsigned long long, unsigned long long) __asm__("_Z6mul_himm");
__VX_OWN int __hadd(int x, int y) { return ((long long)x + y) >> 1; }
__VX_OWN int __rhadd(int x, int y) { return ((long long)x + y + 1) >> 1; }
__VX_OWN unsigned __uhadd(unsigned x, unsigned y) { return ((unsigned long long)x + y) >> 1; }
__VX_OWN unsigned __urhadd(unsigned x, unsigned y) { return ((unsigned long long)x + y + 1) >> 1; }
__VX_OWN unsigned __sad(int x, int y, unsigned sum) {
    return sum + unsigned(max(x, y)) - unsigned(min(x, y));
}
__VX_OWN unsigned __usad(unsigned x, unsigned y, unsigned sum) { return sum + max(x, y) - min(x, y); }

__VX_OWN unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) {
    return ((unsigned long long)high << 32 | low) << by % 32 >> 32;
}
__VX_OWN unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) {
    return ((unsigned long long)high << 32 | low) >> by % 32;
}
__VX_OWN unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned by) {
    return by < 32 ? __funnelshift_l(low, high, by) : low;
}
__VX_OWN unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned by) {
    return by < 32 ? __funnelshift_r(low, high, by) : high;
}

__VX_OWN unsigned __byte_perm(unsigned low, unsigned high, unsigned choices) {
    unsigned long long bytes = (unsigned long long)high << 32 | low;
    unsigned result = 0;
    for (int index = 0; index < 4; index++)
        result |= unsigned(bytes >> 8 * (choices >> 4 * index & 7) & 0xFF) << 8 * index;
    return result;
}

/* The caches take no hints. */
#define __VX_LOAD(name) template <class T> __VX_DEVICE T name(const T *address) { return *address; }
#define __VX_STORE(name) template <class T> __VX_DEVICE void name(T *address, T value) { *address = value; }
__VX_LOAD(__ldg) __VX_LOAD(__ldca) __VX_LOAD(__ldcg) __VX_LOAD(__ldcs) __VX_LOAD(__ldlu)
__VX_STORE(__stwb) __VX_STORE(__stcg) __VX_STORE(__stcs) __VX_STORE(__stwt)
