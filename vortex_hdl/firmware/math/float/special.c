// The error and gamma functions.

#include "internal.h"

// For |x| <= 1.
static inline float small_erf(float x) { return fused(x, erf_polynomial(x * x), x); }

// For x >= 1/2. The result underflows before 10.2.
static inline float large_erfc(float x) {
    x = __builtin_fminf(x, 10.2f);
    float inverse = 1 / (x + 2);
    return erfc_polynomial((x - 2) * inverse) * inverse * pair_exp(exact_product(x, -x));
}

float erff(float x) { return magnitude(x) > 1 ? with_sign(1 - large_erfc(magnitude(x)), x) : small_erf(x); }

float erfcf(float x) {
    if (!(magnitude(x) > 0.5f)) return 1 - small_erf(x);
    float tail = large_erfc(magnitude(x));
    return x < 0 ? 2 - tail : tail;
}

// gamma(x) = exp(logarithm) * factors for x >= 3/2, and exp(logarithm) / factors below.
typedef struct {
    float logarithm, factors;
    int divides;
} gamma_parts;

// Steps from x to [3/2, 5/2] by gamma(x + 1) = x gamma(x). The factors are multiplied by `scale`.
static inline gamma_parts gamma_reduced(float x, float scale) {
    int whole = nearest_int(x), divides = whole < 2;
    float offset = x - whole;
    pair factors = {scale, 0};
    for (int k = divides ? whole : 2; k < (divides ? 2 : whole); k++)
        factors = pair_times(factors, offset + k);
    return (gamma_parts){offset * lgamma_polynomial(offset), factors.high + factors.low, divides};
}

static inline int is_pole(float x) { return x <= 0 && x == __builtin_elementwise_floor(x); }

float tgammaf(float x) {
    if (RARELY(isnan(x) || is_pole(x))) return x == 0 ? 1 / x : NAN;
    if (RARELY(x > 36)) return INFINITY;
    if (RARELY(x < -44)) return with_sign(0, sinpif(x));
    // Without this the product of the factors could overflow.
    int shift = magnitude(x) > 20 ? 80 : 0;
    gamma_parts parts = gamma_reduced(x, power_of_two(-shift));
    float middle = expf(parts.logarithm);
    if (parts.divides) return middle / parts.factors * power_of_two(-shift);
    return middle * parts.factors * power_of_two(shift);
}

// Stirling's series, for x >= STIRLING_START.
#define STIRLING_START 8
static inline float large_lgamma(float x) {
    float inverse = 1 / x;
    float series = fused(inverse, fused(inverse * inverse, -1.0f / 360, 1.0f / 12), HALF_LOG_2PI - 0.5f);
    return fused(x - 0.5f, logf(x) - 1, series);
}

float lgammaf_r(float x, int *sign) {
    *sign = 1;
    if (RARELY(!isfinite(x) || is_pole(x))) {
        if (bits_of(x) == SIGN_BIT) *sign = -1;
        return isnan(x) ? NAN : INFINITY;
    }
    if (x >= STIRLING_START) return large_lgamma(x);
    if (x <= -STIRLING_START) {
        // gamma(x) gamma(-x) = -pi / (x sin(pi x))
        float sine = sinpif(x);
        if (sine < 0) *sign = -1;
        return LOG_PI - logf(magnitude(x * sine)) - large_lgamma(-x);
    }
    gamma_parts parts = gamma_reduced(x, 1);
    if (parts.factors < 0) *sign = -1;
    return parts.logarithm + flipped(logf(magnitude(parts.factors)), (word)parts.divides << 31);
}

float lgammaf(float x) {
    int sign;
    return lgammaf_r(x, &sign);
}
