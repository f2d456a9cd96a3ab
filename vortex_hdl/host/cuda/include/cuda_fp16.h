/* half and half2. Each operation is done in float and rounded, which gives the correctly rounded half. */
#pragma once
#include "cuda_runtime.h"

struct __align__(2) __half_raw { unsigned short x; };

struct __align__(2) __half {
    _Float16 __value;

    __half() = default;
#define __VX_HALF_FROM(T) __VX_BOTH __half(T value) : __value(value) {}
    __VX_HALF_FROM(float) __VX_HALF_FROM(double) __VX_HALF_FROM(int) __VX_HALF_FROM(unsigned)
    __VX_HALF_FROM(long) __VX_HALF_FROM(unsigned long)
    __VX_HALF_FROM(long long) __VX_HALF_FROM(unsigned long long)
    __VX_BOTH __half(__half_raw raw) : __value(__builtin_bit_cast(_Float16, raw.x)) {}
    __VX_BOTH operator float() const { return __value; }
    __VX_BOTH operator __half_raw() const { return {__builtin_bit_cast(unsigned short, __value)}; }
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
__VX_BOTH float __half2float(__half x) { return x; }
__VX_BOTH short __half_as_short(__half x) { return __builtin_bit_cast(short, x); }
__VX_BOTH unsigned short __half_as_ushort(__half x) { return __half_as_short(x); }
__VX_BOTH __half __short_as_half(short bits) { return __builtin_bit_cast(__half, bits); }
__VX_BOTH __half __ushort_as_half(unsigned short bits) { return __short_as_half(bits); }

namespace __vx {
/* The least half that is not below `x`, or the greatest that is not above it. */
__VX_BOTH __half half_beside(float x, bool above) {
    float nearest = __half(x);
    short bits = __half_as_short(x);
    return __short_as_half(bits + ((above ? nearest < x : nearest > x) ? above == (bits >= 0) ? 1 : -1 : 0));
}
}  // namespace __vx

__VX_BOTH __half __float2half_ru(float x) { return __vx::half_beside(x, true); }
__VX_BOTH __half __float2half_rd(float x) { return __vx::half_beside(x, false); }
__VX_BOTH __half __float2half_rz(float x) { return __vx::half_beside(x, x < 0); }

/* A float has every integer in a half's range. */
#define __VX_TO_HALF(name, T)                                               \
    __VX_BOTH __half __##name##2half_rn(T x) { return __float2half_rn(x); } \
    __VX_BOTH __half __##name##2half_rz(T x) { return __float2half_rz(x); } \
    __VX_BOTH __half __##name##2half_ru(T x) { return __float2half_ru(x); } \
    __VX_BOTH __half __##name##2half_rd(T x) { return __float2half_rd(x); }
__VX_TO_HALF(short, short) __VX_TO_HALF(ushort, unsigned short) __VX_TO_HALF(int, int)
__VX_TO_HALF(uint, unsigned) __VX_TO_HALF(ll, long long) __VX_TO_HALF(ull, unsigned long long)

__VX_BOTH __half2 make_half2(__half low, __half high) { return {low, high}; }
__VX_BOTH __half2 __halves2half2(__half low, __half high) { return {low, high}; }
__VX_BOTH __half2 __half2half2(__half both) { return {both, both}; }
__VX_BOTH __half2 __float2half2_rn(float both) { return {both, both}; }
__VX_BOTH __half2 __floats2half2_rn(float low, float high) { return {low, high}; }
__VX_BOTH __half2 __float22half2_rn(float2 pair) { return {pair.x, pair.y}; }
__VX_BOTH __half2 __lowhigh2highlow(__half2 pair) { return {pair.y, pair.x}; }
__VX_BOTH __half2 __low2half2(__half2 pair) { return {pair.x, pair.x}; }
__VX_BOTH __half2 __high2half2(__half2 pair) { return {pair.y, pair.y}; }
__VX_BOTH __half2 __lows2half2(__half2 a, __half2 b) { return {a.x, b.x}; }
__VX_BOTH __half2 __highs2half2(__half2 a, __half2 b) { return {a.y, b.y}; }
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

/* For two halves; for the two of a pair, as 0 or 1 in each; and for both of those at once. */
#define __VX_HALF_COMPARISON(name, condition)                                                          \
    __VX_BOTH bool __h##name(__half first, __half second) {                                            \
        float a = first, b = second;                                                                   \
        return condition;                                                                              \
    }                                                                                                  \
    __VX_BOTH __half2 __h##name##2(__half2 a, __half2 b) {                                             \
        return {int(__h##name(a.x, b.x)), int(__h##name(a.y, b.y))};                                   \
    }                                                                                                  \
    __VX_BOTH bool __hb##name##2(__half2 a, __half2 b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }
__VX_HALF_COMPARISON(eq, a == b) __VX_HALF_COMPARISON(ne, a < b || a > b) __VX_HALF_COMPARISON(neu, a != b)
__VX_HALF_COMPARISON(lt, a < b) __VX_HALF_COMPARISON(le, a <= b)
__VX_HALF_COMPARISON(gt, a > b) __VX_HALF_COMPARISON(ge, a >= b)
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
__VX_DEVICE __half2 __hfma2(__half2 a, __half2 b, __half2 c) {
    return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
}
__VX_DEVICE __half2 __hmin2(__half2 a, __half2 b) { return {__hmin(a.x, b.x), __hmin(a.y, b.y)}; }
__VX_DEVICE __half2 __hmax2(__half2 a, __half2 b) { return {__hmax(a.x, b.x), __hmax(a.y, b.y)}; }

/* Nothing is ever fused here, so the _rn forms are the plain ones. The _sat forms keep between 0 and 1. */
#define __VX_HALF_FORMS(name)                                                                         \
    __VX_DEVICE __half name##_rn(__half a, __half b) { return name(a, b); }                           \
    __VX_DEVICE __half2 name##2_rn(__half2 a, __half2 b) { return name##2(a, b); }                    \
    __VX_DEVICE __half name##_sat(__half a, __half b) { return __saturatef(name(a, b)); }             \
    __VX_DEVICE __half2 name##2_sat(__half2 a, __half2 b) {                                           \
        return {name##_sat(a.x, b.x), name##_sat(a.y, b.y)};                                          \
    }
__VX_HALF_FORMS(__hadd) __VX_HALF_FORMS(__hsub) __VX_HALF_FORMS(__hmul)
__VX_DEVICE __half __hfma_sat(__half a, __half b, __half c) { return __saturatef(__hfma(a, b, c)); }

#define __VX_FROM_HALF(way)                                                                           \
    __VX_DEVICE int __half2int_##way(__half x) { return __float2int_##way(x); }                       \
    __VX_DEVICE unsigned __half2uint_##way(__half x) { return __float2uint_##way(x); }                \
    __VX_DEVICE long long __half2ll_##way(__half x) { return __float2ll_##way(x); }                   \
    __VX_DEVICE unsigned long long __half2ull_##way(__half x) { return __float2ull_##way(x); }        \
    __VX_DEVICE unsigned short __half2ushort_##way(__half x) { return min(__half2uint_##way(x), 65535u); } \
    __VX_DEVICE short __half2short_##way(__half x) { return max(min(__half2int_##way(x), 32767), -32768); }
__VX_FROM_HALF(rn) __VX_FROM_HALF(rz) __VX_FROM_HALF(ru) __VX_FROM_HALF(rd)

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
