// Exponentials: x = n log(2) + r with |r| <= log(2) / 2, so that exp(x) = 2^n exp(r).

#include "internal.h"

// Adding this rounds a small number to an integer n, and leaves the exponent field of 2^n in the sum's low
// bits.
#define BIASING (0x1.8p23f + EXPONENT_BIAS)

// With n even, 2^n is the square of a normal number, even where the result is subnormal. That saves more than
// the longer polynomial costs.
float expf(float x) {
    float near = limited(x, EXP_LIMIT);
    float biased = fused(near, LOG2_E / 2, BIASING), pairs = BIASING - biased;
    float rest = fused(pairs, 2 * LN2_LOW, fused(pairs, 2 * LN2, near));
    float power = fused(fused(fused(long_exp_polynomial(rest), rest, 0.5f), rest, 1), rest, 1);
    float root = unless_nan(bits_of(biased) << FRACTION_BITS, x);
    return power * root * root;
}

float exp2f(float x) {
    float near = limited(x, 160), biased = near + (BIASING + EXPONENT_BIAS);
    float rest = near - (biased - (BIASING + EXPONENT_BIAS));
    word half = bits_of(biased) >> 1, other_half = bits_of(biased) - half;
    float power = fused(exp2_polynomial(rest), rest, 1);
    return power * from_bits(half << FRACTION_BITS) * unless_nan(other_half << FRACTION_BITS, x);
}

float exp10f(float x) { return unless_nan(bits_of(pair_exp(pair_times((pair){LN10, LN10_LOW}, x))), x); }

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
    int exponent;
    float rest = exp_reduced(__builtin_fminf(magnitude(x), EXP_LIMIT), &exponent);
    return unless_nan(bits_of(scaled(1 + small_expm1(rest), exponent - 1)), x);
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

// (exp(2x) - 1) / (exp(2x) + 1), where 2|x| = n log(2) + 2r, and both are divided by 2^n.
float tanhf(float x) {
    float size = __builtin_fminf(magnitude(x), 10), biased = fused(size, -2 * LOG2_E, BIASING);
    float rest = fused(BIASING - biased, -LN2 / 2, size);
    float inverse = unless_nan(bits_of(biased) << FRACTION_BITS, x);
    float above = fused(fused(fused(tanh_polynomial(rest), rest, 2), rest, 2), rest, 1 - inverse);
    return with_sign(above / fused(inverse, 2, above), x);
}
