// Logarithms: x = 2^n (1 + f) with 1 + f between sqrt(1/2) and sqrt(2),
// so that log(x) = n log(2) + log(1 + f).

#include "internal.h"

// The fraction less 1, or the logarithm itself for a zero, an infinity, a NaN or a negative x.
static inline float offset_of(log_parts parts, float x) {
    // These bits make the fraction of a zero minus infinity. One more makes a NaN.
    word raised = bits_of(x * 0x1p64f);
    word special = (-((int)raised <= 0) & (SIGN_BIT | INFINITY_BITS)) | (raised > SIGN_BIT);
    // The product is far below an ulp of the logarithm, unless x is infinite or a NaN.
    return from_bits(bits_of(parts.fraction) | special) - fused(x, -0x1p-149f, 1);
}

// log(1 + x) = x - x^2 bend(x). Its highest term is odd and negative, so an infinite x keeps its sign.
static inline float bend(float x) { return fused(short_log_polynomial(x), x, 0.5f); }

float logf(float x) {
    log_parts parts = log_reduced(x);
    float offset = offset_of(parts, x);
    return fused(parts.steps, LN2 * LOG_STEP, fused(-(offset * offset), bend(offset), offset));
}

// log(1 + offset) * factor + rest
static inline float log1p_times(float offset, pair factor, float rest) {
    float slope = fused(offset * -factor.high, bend(offset), factor.low);
    return fused(offset, factor.high, fused(offset, slope, rest));
}

float log2f(float x) {
    log_parts parts = log_reduced(x);
    return fused(parts.steps, LOG_STEP, log1p_times(offset_of(parts, x), (pair){LOG2_E, LOG2_E_LOW}, 0));
}

float log10f(float x) {
    log_parts parts = log_reduced(x);
    float low = parts.steps * (LOG10_2_LOW * LOG_STEP);
    float rest = log1p_times(offset_of(parts, x), (pair){LOG10_E, LOG10_E_LOW}, low);
    return fused(parts.steps, LOG10_2 * LOG_STEP, rest);
}

float log1pf(float x) {
    if (RARELY(!(x > -1 && x < 0x1p100f))) return logf(1 + x);
    int exponent = log_exponent(1 + x);
    // (1 + x) / 2^n - 1, without the rounding of 1 + x.
    float scale = power_of_two(-exponent), offset = fused(x, scale, scale - 1);
    return with_sign(fused(exponent, LN2, fused(offset * offset, log_polynomial(offset), offset)), x);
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
