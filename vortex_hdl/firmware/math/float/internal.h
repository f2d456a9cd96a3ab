// What the math functions share: a float's fields, pairs of floats, and the cores of exp and log.
//
// Ordinary arguments take one path, so that a warp stays together; a branch is for the rare ones.
// A constant costs up to three instructions, or a register, so polynomials keep round terms where they can.
// The stated errors hold when fcsr rounds to nearest, which nothing here changes.

#pragma once

#include "../include/math.h"

// The exact sums and products below rely on every rounding being where it is written.
#pragma STDC FP_CONTRACT OFF

typedef __UINT32_TYPE__ word;
typedef __UINT64_TYPE__ double_word;

#define RARELY(condition) __builtin_expect((condition), 0)

#define SIGN_BIT 0x80000000u
#define FRACTION_BITS 23
#define FRACTION_MASK 0x007fffffu
#define EXPONENT_BIAS 127
#define SMALLEST_NORMAL_BITS 0x00800000u
#define ONE_BITS 0x3f800000u
#define INFINITY_BITS 0x7f800000u

// Unlike calls to fmaf and its kin, these become instructions whatever the compiler's flags are.
static inline float fused(float a, float b, float c) { return __builtin_elementwise_fma(a, b, c); }
static inline float square_root(float x) { return __builtin_elementwise_sqrt(x); }
static inline float magnitude(float x) { return __builtin_fabsf(x); }
static inline float with_sign(float x, float sign) { return __builtin_copysignf(x, sign); }
static inline int nearest_int(float x) { return (int)__builtin_elementwise_roundeven(x); }

// A NaN gives `limit`, or its negative.
static inline float limited(float x, float limit) {
    return __builtin_fmaxf(__builtin_fminf(x, limit), -limit);
}

static inline word bits_of(float x) { return (union { float value; word bits; }){.value = x}.bits; }
static inline float from_bits(word bits) { return (union { float value; word bits; }){.bits = bits}.value; }

// Negates x if the top bit of `sign` is set.
static inline float flipped(float x, word sign) { return from_bits(bits_of(x) ^ (sign & SIGN_BIT)); }

static inline int is_finite_nonzero(float x) { return (bits_of(x) & ~SIGN_BIT) - 1 < INFINITY_BITS - 1; }

// These bits as a float, or a NaN if x is one. Choosing between two floats would take a branch.
static inline float unless_nan(word bits, float x) { return from_bits(bits | (x != x) * bits_of(NAN)); }

// For exponents from -126 to 127.
static inline float power_of_two(int exponent) {
    return from_bits((word)(exponent + EXPONENT_BIAS) << FRACTION_BITS);
}

// x * 2^exponent, for |x| from 1/2 to 2^24 and |exponent| <= 200. The first product is exact, so a
// subnormal is rounded once.
static inline float scaled(float x, int exponent) {
    int half = exponent >> 1;
    return x * power_of_two(half) * power_of_two(exponent - half);
}

// For a finite x other than zero: the fraction, in [1, 2) and with the sign of x, and the exponent.
static inline float normalized(float x, int *exponent) {
    int bias = EXPONENT_BIAS;
    if (RARELY(!(bits_of(x) & INFINITY_BITS))) {
        x *= 0x1p24f;
        bias += 24;
    }
    *exponent = (int)((bits_of(x) & INFINITY_BITS) >> FRACTION_BITS) - bias;
    return from_bits((bits_of(x) & ~INFINITY_BITS) | ONE_BITS);
}

#include "coefficients.h"

// The number high + low, to about 45 bits.
typedef struct {
    float high, low;
} pair;

// Needs |larger| >= |smaller|, or larger = 0.
static inline pair exact_sum(float larger, float smaller) {
    float sum = larger + smaller;
    return (pair){sum, (larger - sum) + smaller};
}

static inline pair exact_product(float a, float b) {
    float product = a * b;
    return (pair){product, fused(a, b, -product)};
}

static inline pair pair_times(pair a, float b) {
    pair product = exact_product(a.high, b);
    return (pair){product.high, fused(a.low, b, product.low)};
}

static inline pair pair_product(pair a, pair b) {
    pair product = pair_times(a, b.high);
    return (pair){product.high, fused(a.high, b.low, product.low)};
}

// x times a constant that has a _LOW part, with one rounding that matters.
#define TIMES(x, constant) fused(x, constant, (x) * constant##_LOW)

// Beyond this, exp overflows or underflows by a wide margin.
#define EXP_LIMIT 110.0f

// exp(x) - 1, for |x| <= log(2) / 2.
static inline float small_expm1(float x) { return fused(x * x, exp_polynomial(x), x); }

// Splits x into exponent * log(2) and the rest, which it returns.
static inline float exp_reduced(float x, int *exponent) {
    *exponent = nearest_int(x * LOG2_E);
    float steps = *exponent;
    return fused(steps, -LN2_LOW, fused(steps, -LN2, x));
}

// exp(x), to little more than half an ulp. x.high is not a NaN; if it is out of range, x.low may be anything.
static inline float pair_exp(pair x) {
    float high = limited(x.high, EXP_LIMIT);
    int exponent = nearest_int(high * LOG2_E);
    float steps = exponent;
    float rest = fused(steps, -LN2, high);
    float correction = fused(steps, -LN2_LOW, limited(x.low, 0x1p-10f));
    pair sum = exact_sum(1, rest);
    float tail = fused(rest * rest, exp_polynomial(rest), sum.low);
    return scaled(sum.high + fused(correction, sum.high + tail, tail), exponent);
}

#define ROOT_HALF_BITS 0x3f3504f3u

// For a positive normal x, the exponent that leaves a fraction between sqrt(1/2) and sqrt(2).
static inline int log_exponent(float x) { return (int)(bits_of(x) - ROOT_HALF_BITS) >> FRACTION_BITS; }

// x / 2^exponent, where x and the result are normal, or the exponent is 0.
static inline float unscaled(float x, int exponent) {
    return from_bits(bits_of(x) - ((word)exponent << FRACTION_BITS));
}

// x = 2^n fraction, where n is `steps` * LOG_STEP, and the fraction is between sqrt(1/2) and sqrt(2).
typedef struct {
    float steps, fraction;
} log_parts;

// The exponent stays where a float has it, which saves a shift.
#define LOG_STEP 0x1p-23f

// For a positive finite x. The fraction of a zero is 1.
static inline log_parts log_reduced(float x) {
    // The bits of x, as if subnormals were normal. Below 2^64 only the first term varies. From there up it is
    // infinite, and only the second does.
    word bits = bits_of(x * 0x1p64f) + bits_of(__builtin_fmaxf(x, 0x1p64f)) - INFINITY_BITS;
    int exponent = (bits - ROOT_HALF_BITS) & ~FRACTION_MASK;
    return (log_parts){exponent, from_bits(bits - exponent)};
}
