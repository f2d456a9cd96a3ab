/* bfloat16 and its pairs. An operation is done in float, which leaves it correctly rounded. */
#pragma once
#pragma GCC system_header
#include "cuda_runtime.h"

namespace __vx {

__VX_BOTH unsigned bits_of(float x) { return __builtin_bit_cast(unsigned, x); }
__VX_BOTH bool is_bf16_tie(float x) { return (bits_of(x) & 0xFFFF) == 0x8000; }

/* The nearest to a number of which `x` is the nearest float. `excess` has the sign of the number less `x`,
   which decides what would else seem a tie. */
__VX_BOTH unsigned short nearest_bf16(float x, int excess = 0) {
    unsigned bits = bits_of(x), goes_up = excess ? (excess > 0) == (x > 0) : bits >> 16 & 1;
    return x != x ? 0x7FFF : (bits + 0x7FFF + goes_up) >> 16;
}

template <class T> __VX_BOTH unsigned short bf16_from(T value) {
    float x = value;
    return nearest_bf16(x, is_bf16_tie(x) ? (value > T(x)) - (value < T(x)) : 0);
}

/* Toward zero, or away from it. */
__VX_BOTH unsigned short cut_bf16(float x, bool away) {
    return x != x ? 0x7FFF : (bits_of(x) + (away ? 0xFFFF : 0)) >> 16;
}

}  // namespace __vx

struct __align__(2) __nv_bfloat16_raw { unsigned short x; };
struct __align__(4) __nv_bfloat162_raw { unsigned short x, y; };

struct __align__(2) __nv_bfloat16 {
    unsigned short __bits;

    __nv_bfloat16() = default;
    __VX_BOTH __nv_bfloat16(__nv_bfloat16_raw raw) : __bits(raw.x) {}
    __VX_BOTH __nv_bfloat16(float value) : __bits(__vx::nearest_bf16(value)) {}
#define __VX_BF16_FROM(T) __VX_BOTH __nv_bfloat16(T value) : __bits(__vx::bf16_from(value)) {}
    __VX_BF16_FROM(double) __VX_BF16_FROM(int) __VX_BF16_FROM(long) __VX_BF16_FROM(long long)
    __VX_BF16_FROM(unsigned) __VX_BF16_FROM(unsigned long) __VX_BF16_FROM(unsigned long long)
    __VX_BOTH operator float() const { return __builtin_bit_cast(float, unsigned(__bits) << 16); }
    __VX_BOTH operator __nv_bfloat16_raw() const { return {__bits}; }
};

struct __align__(4) __nv_bfloat162 {
    __nv_bfloat16 x, y;

    __nv_bfloat162() = default;
    __VX_BOTH __nv_bfloat162(__nv_bfloat16 low, __nv_bfloat16 high) : x(low), y(high) {}
};

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

__VX_BOTH unsigned short __bfloat16_as_ushort(nv_bfloat16 x) { return x.__bits; }
__VX_BOTH short __bfloat16_as_short(nv_bfloat16 x) { return x.__bits; }
__VX_BOTH nv_bfloat16 __ushort_as_bfloat16(unsigned short bits) { return __nv_bfloat16_raw{bits}; }
__VX_BOTH nv_bfloat16 __short_as_bfloat16(short bits) { return __ushort_as_bfloat16(bits); }

#define __VX_TO_BF16(name, T) __VX_BOTH nv_bfloat16 name(T x) { return x; }
__VX_TO_BF16(__float2bfloat16, float) __VX_TO_BF16(__float2bfloat16_rn, float)
__VX_TO_BF16(__double2bfloat16, double) __VX_TO_BF16(__short2bfloat16_rn, short)
__VX_TO_BF16(__int2bfloat16_rn, int) __VX_TO_BF16(__uint2bfloat16_rn, unsigned)
__VX_TO_BF16(__ll2bfloat16_rn, long long) __VX_TO_BF16(__ull2bfloat16_rn, unsigned long long)
__VX_BOTH nv_bfloat16 __float2bfloat16_rz(float x) { return __nv_bfloat16_raw{__vx::cut_bf16(x, false)}; }
__VX_BOTH nv_bfloat16 __float2bfloat16_ru(float x) { return __nv_bfloat16_raw{__vx::cut_bf16(x, x > 0)}; }
__VX_BOTH nv_bfloat16 __float2bfloat16_rd(float x) { return __nv_bfloat16_raw{__vx::cut_bf16(x, x < 0)}; }
__VX_BOTH float __bfloat162float(nv_bfloat16 x) { return x; }

__VX_BOTH nv_bfloat162 make_bfloat162(nv_bfloat16 low, nv_bfloat16 high) { return {low, high}; }
__VX_BOTH nv_bfloat162 __halves2bfloat162(nv_bfloat16 low, nv_bfloat16 high) { return {low, high}; }
__VX_BOTH nv_bfloat162 __floats2bfloat162_rn(float low, float high) { return {low, high}; }
__VX_BOTH nv_bfloat162 __bfloat162bfloat162(nv_bfloat16 both) { return {both, both}; }
__VX_BOTH nv_bfloat162 __float2bfloat162_rn(float both) { return {both, both}; }
__VX_BOTH nv_bfloat162 __float22bfloat162_rn(float2 floats) { return {floats.x, floats.y}; }
__VX_BOTH nv_bfloat162 __lowhigh2highlow(nv_bfloat162 two) { return {two.y, two.x}; }
__VX_BOTH float2 __bfloat1622float2(nv_bfloat162 two) { return make_float2(two.x, two.y); }
__VX_BOTH nv_bfloat16 __low2bfloat16(nv_bfloat162 two) { return two.x; }
__VX_BOTH nv_bfloat16 __high2bfloat16(nv_bfloat162 two) { return two.y; }
__VX_BOTH float __low2float(nv_bfloat162 two) { return two.x; }
__VX_BOTH float __high2float(nv_bfloat162 two) { return two.y; }

/* A function of `a` and `b` as floats, and its form for pairs. */
#define __VX_BF16_OF_TWO(name, pair_name, result)                                                            \
    __VX_BOTH nv_bfloat16 name(nv_bfloat16 first, nv_bfloat16 second) {                                      \
        float a = first, b = second;                                                                         \
        return result;                                                                                       \
    }                                                                                                        \
    __VX_BOTH nv_bfloat162 pair_name(nv_bfloat162 a, nv_bfloat162 b) {                                       \
        return {name(a.x, b.x), name(a.y, b.y)};                                                             \
    }
#define __VX_BF16_OPERATOR(sign, name, pair_name)                                                            \
    __VX_BF16_OF_TWO(name, pair_name, a sign b)                                                              \
    __VX_BF16_OF_TWO(operator sign, operator sign, a sign b)                                                 \
    __VX_BOTH nv_bfloat16 &operator sign##=(nv_bfloat16 &a, nv_bfloat16 b) { return a = name(a, b); }        \
    __VX_BOTH nv_bfloat162 &operator sign##=(nv_bfloat162 &a, nv_bfloat162 b) { return a = pair_name(a, b); }
__VX_BF16_OPERATOR(+, __hadd, __hadd2) __VX_BF16_OPERATOR(-, __hsub, __hsub2)
__VX_BF16_OPERATOR(*, __hmul, __hmul2) __VX_BF16_OPERATOR(/, __hdiv, __h2div)
__VX_BF16_OF_TWO(__hmin, __hmin2, __builtin_fminf(a, b))
__VX_BF16_OF_TWO(__hmax, __hmax2, __builtin_fmaxf(a, b))

#define __VX_BF16_OF_ONE(qualifiers, name, pair_name, result)                                                \
    qualifiers nv_bfloat16 name(nv_bfloat16 given) {                                                         \
        float a = given;                                                                                     \
        return result;                                                                                       \
    }                                                                                                        \
    qualifiers nv_bfloat162 pair_name(nv_bfloat162 a) { return {name(a.x), name(a.y)}; }
__VX_BF16_OF_ONE(__VX_BOTH, __hneg, __hneg2, -a) __VX_BF16_OF_ONE(__VX_BOTH, operator-, operator-, -a)
__VX_BF16_OF_ONE(__VX_BOTH, __habs, __habs2, __builtin_fabsf(a))

#define __VX_BF16_TEST(name, condition)                                                                      \
    __VX_BOTH bool name(nv_bfloat16 first, nv_bfloat16 second) {                                             \
        float a = first, b = second;                                                                         \
        return condition;                                                                                    \
    }
__VX_BF16_TEST(__heq, a == b) __VX_BF16_TEST(__hne, a < b || a > b) __VX_BF16_TEST(__hlt, a < b)
__VX_BF16_TEST(__hle, a <= b) __VX_BF16_TEST(__hgt, a > b) __VX_BF16_TEST(__hge, a >= b)
__VX_BOTH bool __hisnan(nv_bfloat16 a) { return (a.__bits & 0x7FFF) > 0x7F80; }
__VX_BOTH int __hisinf(nv_bfloat16 a) { return (a.__bits == 0x7F80) - (a.__bits == 0xFF80); }

#ifdef __CUDA__
#define __VX_BF16_MATH(name) __VX_BF16_OF_ONE(__VX_DEVICE, h##name, h2##name, name##f(a))
__VX_BF16_MATH(ceil) __VX_BF16_MATH(floor) __VX_BF16_MATH(rint) __VX_BF16_MATH(trunc) __VX_BF16_MATH(cos)
__VX_BF16_MATH(sin) __VX_BF16_MATH(rsqrt) __VX_BF16_MATH(sqrt) __VX_BF16_MATH(log) __VX_BF16_MATH(log10)
__VX_BF16_MATH(log2) __VX_BF16_MATH(exp) __VX_BF16_MATH(exp10) __VX_BF16_MATH(exp2)
__VX_BF16_OF_ONE(__VX_DEVICE, hrcp, h2rcp, 1 / a)
__VX_DEVICE int __bfloat162int_rn(nv_bfloat16 x) { return __float2int_rn(x); }
__VX_DEVICE int __bfloat162int_rz(nv_bfloat16 x) { return __float2int_rz(x); }

/* Rounds once. Where the float seems a tie, the error of its sum decides, which doubles give exactly. */
__VX_DEVICE nv_bfloat16 __hfma(nv_bfloat16 a, nv_bfloat16 b, nv_bfloat16 c) {
    float sum = fmaf(a, b, c);
    if (!__vx::is_bf16_tie(sum)) return sum;
    double product = double(float(a)) * float(b), addend = float(c), wide = product + addend;
    double part = wide - product, excess = (wide - sum) + ((product - (wide - part)) + (addend - part));
    return __ushort_as_bfloat16(__vx::nearest_bf16(sum, (excess > 0) - (excess < 0)));
}
__VX_DEVICE nv_bfloat162 __hfma2(nv_bfloat162 a, nv_bfloat162 b, nv_bfloat162 c) {
    return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
}

namespace __vx {
template <class Bits, class T> __VX_DEVICE T atomic_sum(T *address, T value) {
    Bits *word = (Bits *)address, found = *word, sum;
    do sum = __builtin_bit_cast(Bits, __builtin_bit_cast(T, found) + value);
    while (!__atomic_compare_exchange_n(word, &found, sum, false, __VX_ORDER, __ATOMIC_ACQUIRE));
    return __builtin_bit_cast(T, found);
}
}  // namespace __vx

__VX_DEVICE nv_bfloat16 atomicAdd(nv_bfloat16 *to, nv_bfloat16 x) { return __vx::atomic_sum<short>(to, x); }
__VX_DEVICE nv_bfloat162 atomicAdd(nv_bfloat162 *to, nv_bfloat162 x) { return __vx::atomic_sum<int>(to, x); }
#endif
