// What the double functions share.
//
// None adds or multiplies doubles, which would unpack and round at every step. They compute on the wide
// numbers of support/wide.h, and on fixed-point integers, and round once. So results are within about 0.55
// ulp, and one that a double can hold is exact. Ordinary arguments take one path, so that a warp stays
// together.

#pragma once

#include "../../support/wide.h"

// Opens the definition of __vx_NAME, which OpenCL calls. C's names for it give way to a program's own.
#ifdef __riscv
#define C_NAME(name, function) extern __typeof__(function) name __attribute__((weak, alias(#function)));
#else
#define C_NAME(name, function)
#endif
#define EXPORT(result, name, ...)                                                              \
    result __vx_##name(__VA_ARGS__);                                                           \
    C_NAME(name, __vx_##name) C_NAME(name##l, __vx_##name)                                     \
    result __vx_##name(__VA_ARGS__)

#define OUT_OF_LINE static __attribute__((noinline))

typedef unsigned _BitInt(128) uint128;
typedef _BitInt(128) int128;

// A wide number with 32 more bits, for the exponent of a power, whose error the result multiplies.
typedef struct {
    wide head;
    uint32_t tail;
} precise;

#include "coefficients.h"

#define HALF ((wide){SIGN_BIT, -1, 0})
#define ONE_BITS 0x3ff0000000000000u
#define FIXED_ONE (1ll << 62)

INLINE precise extended(wide x) { return (precise){x, 0}; }

// value * 2^(exponent - 127). Bit 0 of the tail stands for all lower bits too.
INLINE precise from_128_bits(uint128 value, int exponent, uint32_t sign) {
    bool far = !(uint64_t)(value >> 64);
    uint64_t high = CHOOSE(far, (uint64_t)value, (uint64_t)(value >> 64));
    uint64_t low = CHOOSE(far, 0, (uint64_t)value);
    wide head = normalized(high, exponent - 64 * far, sign);
    int shift = (exponent - 64 * far - head.exponent) & 63;
    head.significand |= low >> 1 >> (63 - shift);
    low <<= shift;
    return (precise){head, high_word(low) | ((uint32_t)low != 0)};
}

INLINE precise from_signed_128_bits(int128 value, int exponent, uint32_t sign) {
    uint128 negative = value >> 127;
    sign ^= (uint32_t)negative & TOP_BIT;
    return from_128_bits(((uint128)value ^ negative) - negative, exponent, sign);
}

INLINE precise precise_times(precise a, precise b) {
    uint32_t a_high = high_word(a.head.significand), a_low = a.head.significand;
    uint32_t b_high = high_word(b.head.significand), b_low = b.head.significand;
    uint64_t first = word_product(a_high, b_low), second = word_product(a_low, b_high);
    uint64_t tail = (uint64_t)(uint32_t)first + (uint32_t)second + high_word(word_product(a_low, b_low)) +
                    high_word(word_product(a_high, b.tail)) + high_word(word_product(a.tail, b_high));
    uint64_t top = word_product(a_high, b_high) + high_word(first) + high_word(second) + high_word(tail);
    wide head = nearly_normalized(top, a.head.exponent + b.head.exponent + 1, a.head.sign ^ b.head.sign);
    int shift = !(top >> 63);
    head.significand |= (uint32_t)tail >> 31 & shift;
    return (precise){head, (uint32_t)tail << shift};
}

// x in Q`point`, where it must fit.
INLINE int64_t to_fixed(wide x, int point) {
    int64_t size = x.significand >> 1 >> at_most(62 - point - x.exponent, 63);
    return CHOOSE(x.sign, -size, size);
}

// For a positive value in Q62.
INLINE wide from_fixed(int64_t value) { return normalized(value, 1, 0); }

// Horner's rule, for x in Q64 and so within a half of zero. The terms and the result are in Q62.
INLINE int64_t polynomial(const int64_t *terms, int count, int64_t x) {
    int64_t sum = terms[0];
#pragma nounroll
    for (const int64_t *term = terms + 1; term != terms + count; term++)
        sum = signed_upper_product(sum, x) + *term;
    return sum;
}

#define COUNT(array) (int)(sizeof(array) / sizeof(*array))
#define POLYNOMIAL(name, x) polynomial(name##_terms, COUNT(name##_terms), x)

// The bits of x from the units down, at the top of the result.
INLINE uint64_t units_and_fraction(wide x) {
    return CHOOSE(x.exponent < 64, x.significand << (x.exponent & 63), 0);
}
INLINE bool is_odd(wide x) { return (x.exponent >= 0) & (units_and_fraction(x) == 1ull << 63); }
INLINE bool is_whole(wide x) {
    return CHOOSE(x.exponent < 0, x.significand, units_and_fraction(x) << 1) == 0;
}

// 2^x. From |x| = 4096 on, the result is merely too large or too small for a double.
wide __vx_wide_exp2(precise x);
// The natural logarithm of |x|, which is not zero, to about 2^-67.
precise __vx_wide_log(wide x);
// sin(pi x), whose zeros have the sign of x.
wide __vx_wide_sinpi(wide x);

INLINE wide wide_exp(wide x) { return __vx_wide_exp2(precise_times(extended(x), LOG2_E)); }

// exp(y * logarithm)
INLINE wide raised(precise logarithm, wide y) {
    return __vx_wide_exp2(precise_times(precise_times(logarithm, LOG2_E), extended(y)));
}
