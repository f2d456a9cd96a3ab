/* half and half2. Each operation is done in float and rounded, which gives the correctly rounded half. */
#pragma once
#include "cuda_runtime.h"

struct __align__(2) __half {
    _Float16 __value;

    __half() = default;
#define __VX_HALF_FROM(T) __VX_BOTH __half(T value) : __value(value) {}
    __VX_HALF_FROM(float) __VX_HALF_FROM(double) __VX_HALF_FROM(int) __VX_HALF_FROM(unsigned)
    __VX_HALF_FROM(long) __VX_HALF_FROM(unsigned long) __VX_HALF_FROM(long long) __VX_HALF_FROM(unsigned long long)
    __VX_BOTH operator float() const { return __value; }
};

struct __align__(4) __half2 {
    __half x, y;

    __half2() = default;
    __VX_BOTH __half2(__half low, __half high) : x(low), y(high) {}
};

typedef __half half;
typedef __half2 half2;

__VX_BOTH __half __float2half(float x) { return x; }
__VX_BOTH __half __float2half_rn(float x) { return x; }
__VX_BOTH __half __double2half(double x) { return x; }
__VX_BOTH __half __int2half_rn(int x) { return x; }
__VX_BOTH __half __uint2half_rn(unsigned x) { return x; }
__VX_BOTH float __half2float(__half x) { return x; }
__VX_BOTH short __half_as_short(__half x) { return __builtin_bit_cast(short, x); }
__VX_BOTH unsigned short __half_as_ushort(__half x) { return __half_as_short(x); }
__VX_BOTH __half __short_as_half(short bits) { return __builtin_bit_cast(__half, bits); }
__VX_BOTH __half __ushort_as_half(unsigned short bits) { return __short_as_half(bits); }

__VX_BOTH __half2 make_half2(__half low, __half high) { return {low, high}; }
__VX_BOTH __half2 __halves2half2(__half low, __half high) { return {low, high}; }
__VX_BOTH __half2 __half2half2(__half both) { return {both, both}; }
__VX_BOTH __half2 __float2half2_rn(float both) { return {both, both}; }
__VX_BOTH __half2 __floats2half2_rn(float low, float high) { return {low, high}; }
__VX_BOTH __half2 __float22half2_rn(float2 pair) { return {pair.x, pair.y}; }
__VX_BOTH __half2 __lowhigh2highlow(__half2 pair) { return {pair.y, pair.x}; }
__VX_BOTH float2 __half22float2(__half2 pair) { return make_float2(pair.x, pair.y); }
__VX_BOTH __half __low2half(__half2 pair) { return pair.x; }
__VX_BOTH __half __high2half(__half2 pair) { return pair.y; }
__VX_BOTH float __low2float(__half2 pair) { return pair.x; }
__VX_BOTH float __high2float(__half2 pair) { return pair.y; }

/* An operator, and the function of that meaning. */
#define __VX_HALF_ARITHMETIC(sign, name, pair_name)                                               \
    __VX_BOTH __half operator sign(__half a, __half b) { return float(a) sign float(b); }         \
    __VX_BOTH __half2 operator sign(__half2 a, __half2 b) { return {a.x sign b.x, a.y sign b.y}; } \
    __VX_BOTH __half &operator sign##=(__half &a, __half b) { return a = a sign b; }              \
    __VX_BOTH __half2 &operator sign##=(__half2 &a, __half2 b) { return a = a sign b; }           \
    __VX_BOTH __half name(__half a, __half b) { return a sign b; }                                \
    __VX_BOTH __half2 pair_name(__half2 a, __half2 b) { return a sign b; }
__VX_HALF_ARITHMETIC(+, __hadd, __hadd2)
__VX_HALF_ARITHMETIC(-, __hsub, __hsub2)
__VX_HALF_ARITHMETIC(*, __hmul, __hmul2)
__VX_HALF_ARITHMETIC(/, __hdiv, __h2div)
__VX_BOTH __half operator-(__half a) { return __short_as_half(__half_as_short(a) ^ 0x8000); }
__VX_BOTH __half2 operator-(__half2 a) { return {-a.x, -a.y}; }

#define __VX_HALF_COMPARISON(sign, name) __VX_BOTH bool name(__half a, __half b) { return float(a) sign float(b); }
__VX_HALF_COMPARISON(==, __heq)
__VX_HALF_COMPARISON(<, __hlt)
__VX_HALF_COMPARISON(<=, __hle)
__VX_HALF_COMPARISON(>, __hgt)
__VX_HALF_COMPARISON(>=, __hge)
__VX_BOTH bool __hne(__half a, __half b) { return __hlt(a, b) || __hgt(a, b); }
__VX_BOTH bool __hisnan(__half a) { return __builtin_isnan(float(a)); }
__VX_BOTH int __hisinf(__half a) { return __builtin_isinf_sign(float(a)); }

#ifdef __CUDA__
#define __VX_HALF_FUNCTION(name, pair_name, result)         \
    __VX_DEVICE __half name(__half a) { float x = a; return result; } \
    __VX_DEVICE __half2 pair_name(__half2 a) { return {name(a.x), name(a.y)}; }
#define __VX_HALF_MATH(name) __VX_HALF_FUNCTION(h##name, h2##name, name##f(x))
__VX_HALF_MATH(sqrt) __VX_HALF_MATH(rsqrt) __VX_HALF_MATH(sin) __VX_HALF_MATH(cos)
__VX_HALF_MATH(exp) __VX_HALF_MATH(exp2) __VX_HALF_MATH(exp10) __VX_HALF_MATH(log) __VX_HALF_MATH(log2)
__VX_HALF_MATH(log10) __VX_HALF_MATH(floor) __VX_HALF_MATH(ceil) __VX_HALF_MATH(trunc) __VX_HALF_MATH(rint)
__VX_HALF_FUNCTION(hrcp, h2rcp, 1 / x)
__VX_HALF_FUNCTION(__habs, __habs2, fabsf(x))
__VX_HALF_FUNCTION(__hneg, __hneg2, -x)

namespace __vx {
__device__ _Float16 fma(_Float16, _Float16, _Float16) __asm__("_Z3fmaDhDhDh");
}

__VX_DEVICE __half __hfma(__half a, __half b, __half c) {
    return __builtin_bit_cast(__half, __vx::fma(a.__value, b.__value, c.__value));
}
__VX_DEVICE __half __hmin(__half a, __half b) { return fminf(a, b); }
__VX_DEVICE __half __hmax(__half a, __half b) { return fmaxf(a, b); }
__VX_DEVICE __half2 __hfma2(__half2 a, __half2 b, __half2 c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }
__VX_DEVICE __half2 __hmin2(__half2 a, __half2 b) { return {__hmin(a.x, b.x), __hmin(a.y, b.y)}; }
__VX_DEVICE __half2 __hmax2(__half2 a, __half2 b) { return {__hmax(a.x, b.x), __hmax(a.y, b.y)}; }
__VX_DEVICE int __half2int_rn(__half x) { return __float2int_rn(x); }
__VX_DEVICE int __half2int_rz(__half x) { return __float2int_rz(x); }

#define __VX_HALF_ATOMIC(T, Bits)                                                                        \
    __VX_DEVICE T atomicAdd(T *address, T value) {                                                       \
        Bits old = *(Bits *)address;                                                                     \
        while (!__atomic_compare_exchange_n((Bits *)address, &old,                                       \
                                            __builtin_bit_cast(Bits, __builtin_bit_cast(T, old) + value), \
                                            false, __VX_ORDER, __ATOMIC_ACQUIRE)) {}                     \
        return __builtin_bit_cast(T, old);                                                               \
    }
__VX_HALF_ATOMIC(__half, short)
__VX_HALF_ATOMIC(__half2, int)
#endif
