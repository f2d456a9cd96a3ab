// Logarithms: x = 2^n (128 / k) (1 + r), where k is whole, r is exact, and |r| < 1/128.
// So log(x) = n log(2) + log(128 / k) + log(1 + r), which is summed in Q117.

#include "internal.h"

// 1 - log(1 + r) / r in Q69, for r in Q70.
INLINE int64_t shortfall(int64_t r) { return signed_upper_product(POLYNOMIAL(log, r), r); }

// log(128 / k)
INLINE uint128 step(uint32_t k) {
    const uint32_t *words = log_steps[k - 64];
    return (uint128)join(words[0], words[1]) << 64 | (uint128)words[2] << 32;
}

precise __vx_wide_log(wide x) {
    uint32_t k = (TOP_BIT / (high_word(x.significand) >> 8) + 1) >> 1;
    int64_t r = x.significand * k;
    // Just below 1, the first two terms cancel exactly.
    uint128 sum = (uint128)(int128)x.exponent * step(64) + step(k);
    sum += ((uint128)(int128)r << 47) - (uint128)(((int128)r * shortfall(r) + (1 << 21)) >> 22);
    return from_signed_128_bits(sum, 127 - 117, 0);
}

INLINE bool is_ordinary(double x) { return is_finite_nonzero(x) & !sign_of(x); }

// The logarithm of a number that is not ordinary.
INLINE double special_log(double x) { return is_zero(x) ? infinity(TOP_BIT) : sign_of(x) ? NOT_A_NUMBER : x; }

EXPORT(__attribute__((flatten)) double, log, double x) {
    if (RARELY(!is_ordinary(x))) return special_log(x);
    return rounded(__vx_wide_log(widened(x)).head);
}

INLINE double log_times(double x, precise factor) {
    if (RARELY(!is_ordinary(x))) return special_log(x);
    return rounded(times(__vx_wide_log(widened(x)).head, factor.head));
}

EXPORT(double, log2, double x) { return log_times(x, LOG2_E); }
EXPORT(double, log10, double x) { return log_times(x, LOG10_E); }

// For x above -1. Adding 1 would lose the bits of a small one.
OUT_OF_LINE wide wide_log1p(wide x) {
    if (x.exponent < -7) return times(x, from_fixed(FIXED_ONE - (shortfall(to_fixed(x, 70)) >> 7)));
    wide sum = plus(ONE, x);
    // What the sum lost still matters where the logarithm is small, and there the slope is about 1.
    wide lost = either(x.exponent < -2, minus(x, minus(sum, ONE)), ZERO);
    return plus(__vx_wide_log(sum).head, lost);
}

EXPORT(double, log1p, double x) {
    if (RARELY(!is_finite(x) | (bits_of(x) >= bits_of(-1.0))))
        return bits_of(x) == bits_of(-1.0) ? infinity(TOP_BIT) : special_log(x);
    return rounded(wide_log1p(widened(x)));
}

EXPORT(double, asinh, double x) {
    if (RARELY(!is_finite(x))) return x;
    wide size = magnitude(widened(x)), square = times(size, size);
    wide excess = over(square, plus(ONE, square_root(plus(ONE, square))));
    return rounded(signed_as(wide_log1p(plus(size, excess)), sign_of(x)));
}

EXPORT(double, acosh, double x) {
    if (RARELY(!is_ordinary(x) | (bits_of(x) < ONE_BITS)))
        return bits_of(x) == bits_of(infinity(0)) ? x : NOT_A_NUMBER;
    wide excess = minus(from_normal(x), ONE);
    return rounded(wide_log1p(plus(excess, square_root(times(excess, plus(from_normal(x), ONE))))));
}

EXPORT(double, atanh, double x) {
    if (RARELY(field_of(x) >= EXPONENT_BIAS))
        return size_of(x) == ONE_BITS ? infinity(sign_of(x)) : NOT_A_NUMBER;
    wide size = magnitude(widened(x));
    return rounded(signed_as(scaled(wide_log1p(over(scaled(size, 1), minus(ONE, size))), -1), sign_of(x)));
}
