// Logarithms: x = 2^n (1 + f) with 1 + f between sqrt(1/2) and sqrt(2),
// so that log(x) = n log(2) + log(1 + f).

#include "internal.h"

static inline float log_of_parts(log_parts x) {
    return fused(x.exponent, LN2, fused(x.offset * x.offset, log_polynomial(x.offset), x.offset));
}

// log(1 + offset) * factor
static inline float log1p_times(float offset, pair factor) {
    float tail = offset * offset * log_polynomial(offset);
    return fused(offset, factor.high, fused(tail, factor.high, offset * factor.low));
}

float logf(float x) { return log_of_parts(log_reduced(x)); }

float log2f(float x) {
    log_parts parts = log_reduced(x);
    return parts.exponent + log1p_times(parts.offset, (pair){LOG2_E, LOG2_E_LOW});
}

float log10f(float x) {
    log_parts parts = log_reduced(x);
    float rest = log1p_times(parts.offset, (pair){LOG10_E, LOG10_E_LOW});
    // The limit keeps an infinite exponent from meeting its own negative.
    return fused(parts.exponent, LOG10_2, fused(limited(parts.exponent, 256), LOG10_2_LOW, rest));
}

float log1pf(float x) {
    if (RARELY(!(x > -1 && x < 0x1p100f))) return logf(1 + x);
    int exponent = log_exponent(1 + x);
    // (1 + x) / 2^n - 1, without the rounding of 1 + x.
    float scale = power_of_two(-exponent);
    return with_sign(log_of_parts((log_parts){exponent, fused(x, scale, scale - 1)}), x);
}

// From here up, x^2 + 1 and x^2 - 1 round to x^2.
#define SQUARE_ABSORBS_ONE 0x1p13f

float asinhf(float x) {
    float size = magnitude(x);
    if (RARELY(size > SQUARE_ABSORBS_ONE)) return with_sign(logf(size) + LN2, x);
    return with_sign(log1pf(fused(size, size / (1 + square_root(fused(x, x, 1))), size)), x);
}

float acoshf(float x) {
    if (RARELY(!(x >= 1 && x < SQUARE_ABSORBS_ONE))) return x < 1 ? NAN : logf(x) + LN2;
    return log1pf((x - 1) + square_root(fused(x, x, -1)));
}

float atanhf(float x) {
    float size = magnitude(x);
    return with_sign(0.5f * log1pf(2 * size / (1 - size)), x);
}
