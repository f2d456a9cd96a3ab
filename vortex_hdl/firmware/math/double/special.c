// The error and gamma functions.

#include "internal.h"

// For |x| < 1.
OUT_OF_LINE wide small_erf(wide x) {
    return times(x, from_fixed(POLYNOMIAL(erf, to_fixed(times(x, x), 63))));
}

// erfc(|x|), for |x| >= 1. The result underflows before 28.
OUT_OF_LINE wide large_erfc(wide x) {
    x = either(is_smaller(x, from_int(28)), magnitude(x), from_int(28));
    wide ratio = over(from_int(4), plus(x, from_int(4)));
    wide sum = from_fixed(POLYNOMIAL(erfc, to_fixed(ratio, 63) * 2ull - SIGN_BIT));
    return times(times(sum, ratio), raised(extended(x), flipped(x, TOP_BIT)));
}

EXPORT(double, erf, double x) {
    if (RARELY(is_nan(x))) return NOT_A_NUMBER;
    wide value = widened(x);
    if (value.exponent < 0) return rounded(small_erf(value));
    return rounded(signed_as(minus(ONE, large_erfc(value)), value.sign));
}

EXPORT(double, erfc, double x) {
    if (RARELY(is_nan(x))) return NOT_A_NUMBER;
    wide value = widened(x);
    if (value.exponent < 0) return rounded(minus(ONE, small_erf(value)));
    wide tail = large_erfc(value);
    return rounded(either(value.sign, minus(from_int(2), tail), tail));
}

// From 2^this up, Stirling's formula serves: gamma(x) = x^(x - 1/2) exp(-x) times a factor near sqrt(2 pi).
#define STIRLING_EXPONENT 3

OUT_OF_LINE wide stirling_factor(wide x) {
    return scaled(from_fixed(POLYNOMIAL(stirling, to_fixed(over(ONE, x), 65))), 1);
}

// gamma(x) gamma(-x), which takes a large negative x to a positive one.
OUT_OF_LINE wide reflection(wide x) { return over(flipped(PI.head, TOP_BIT), times(x, __vx_wide_sinpi(x))); }

// gamma(x) = exp(logarithm) * factor
typedef struct {
    wide logarithm, factor;
    // The factor divides instead. Near 1, its inverse would have too few bits for a logarithm.
    bool divides;
} gamma_parts;

// Steps from x to [3/2, 5/2) by gamma(x + 1) = x gamma(x).
OUT_OF_LINE gamma_parts small_gamma(wide x) {
    int whole = ((to_fixed(x, 58) >> 57) + 1) >> 1;
    wide offset = minus(x, from_int(whole)), product = ONE;
    for (int k = at_most(whole, 2); k < at_least(whole, 2); k++)
        product = times(product, plus(offset, from_int(k)));
    wide logarithm = times(offset, from_fixed(POLYNOMIAL(lgamma, to_fixed(offset, 63) * 2ull)));
    return (gamma_parts){logarithm, product, whole < 2};
}

INLINE bool is_pole(wide x) { return (!!x.sign | !x.significand) & is_whole(x); }

EXPORT(double, tgamma, double x) {
    wide value = widened(x), size = magnitude(value);
    if (RARELY(is_nan(x) | is_pole(value))) return is_zero(x) ? infinity(value.sign) : NOT_A_NUMBER;
    if (RARELY(size.exponent >= 8)) return value.sign ? with_sign(0, reflection(value).sign) : infinity(0);
    if (size.exponent < STIRLING_EXPONENT) {
        gamma_parts parts = small_gamma(value);
        wide middle = wide_exp(parts.logarithm);
        return rounded(either(parts.divides, over(middle, parts.factor), times(middle, parts.factor)));
    }
    wide power = raised(__vx_wide_log(size), minus(size, HALF));
    wide gamma = times(times(power, wide_exp(flipped(size, TOP_BIT))), stirling_factor(size));
    return rounded(value.sign ? over(reflection(value), gamma) : gamma);
}

double __vx_lgamma_r(double x, int *sign) {
    wide value = widened(x), size = magnitude(value);
    if (RARELY(!is_finite(x) | is_pole(value))) {
        *sign = bits_of(x) == SIGN_BIT ? -1 : 1;
        return is_nan(x) ? NOT_A_NUMBER : infinity(0);
    }
    gamma_parts parts;
    if (size.exponent < STIRLING_EXPONENT) {
        parts = small_gamma(value);
    } else {
        wide logarithm = minus(times(minus(size, HALF), __vx_wide_log(size).head), size);
        parts = (gamma_parts){flipped(logarithm, value.sign), stirling_factor(size), false};
        if (value.sign) parts.factor = over(reflection(value), parts.factor);
    }
    *sign = parts.factor.sign ? -1 : 1;
    wide rest = flipped(__vx_wide_log(parts.factor).head, (uint32_t)parts.divides << 31);
    return rounded(plus(parts.logarithm, rest));
}
C_NAME(lgamma_r, __vx_lgamma_r)

EXPORT(double, lgamma, double x) {
    int sign;
    return __vx_lgamma_r(x, &sign);
}
