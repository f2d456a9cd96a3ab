// Exponentials: x = n log(2) + r with |r| <= log(2) / 2, so that exp(x) = 2^n exp(r).

#include "internal.h"

float expf(float x) {
    if (RARELY(isnan(x))) return NAN;
    int exponent;
    float rest = exp_reduced(limited(x, EXP_LIMIT), &exponent);
    return scaled(1 + small_expm1(rest), exponent);
}

float exp2f(float x) {
    if (RARELY(isnan(x))) return NAN;
    x = limited(x, EXP_LIMIT * LOG2_E);
    int exponent = nearest_int(x);
    return scaled(1 + small_expm1((x - exponent) * LN2), exponent);
}

float exp10f(float x) {
    if (RARELY(isnan(x))) return NAN;
    return pair_exp(pair_times((pair){LN10, LN10_LOW}, x));
}

// exp(x) - 1 for |x| <= ORDINARY_LIMIT, below which 2^n is a normal number.
#define ORDINARY_LIMIT 80.0f
static inline float ordinary_expm1(float x) {
    int exponent;
    float rest = exp_reduced(x, &exponent);
    float scale = power_of_two(exponent);
    return fused(scale, small_expm1(rest), scale - 1);
}

float expm1f(float x) {
    if (RARELY(!(magnitude(x) < ORDINARY_LIMIT))) return expf(x) - 1;
    return with_sign(ordinary_expm1(x), x);
}

// exp(|x|) / 2, which is finite for some x whose exp is not.
static inline float half_exp(float x) {
    if (RARELY(isnan(x))) return NAN;
    int exponent;
    float rest = exp_reduced(__builtin_fminf(magnitude(x), EXP_LIMIT), &exponent);
    return scaled(1 + small_expm1(rest), exponent - 1);
}

float coshf(float x) {
    float half = half_exp(x);
    return half + 0.25f / half;
}

float sinhf(float x) {
    if (RARELY(!(magnitude(x) < ORDINARY_LIMIT))) return with_sign(half_exp(x), x);
    float grown = ordinary_expm1(magnitude(x));
    return with_sign(0.5f * (grown + grown / (grown + 1)), x);
}

float tanhf(float x) {
    if (RARELY(isnan(x))) return NAN;
    float grown = ordinary_expm1(__builtin_fminf(2 * magnitude(x), 20));
    return with_sign(grown / (grown + 2), x);
}
