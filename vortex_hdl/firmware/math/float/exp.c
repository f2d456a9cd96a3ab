// Exponentials: x = n log(2) + r with |r| <= log(2) / 2, so that exp(x) = 2^n exp(r).

#include "internal.h"

// Adding this rounds a small number to a multiple n of `unit`, and leaves n + `bias` in the sum's low bits.
#define ROUNDER(unit, bias) ((0x1.8p23f + (bias)) * (unit))

// Splits x into n * unit * log(2), which it returns in LOG_STEPs and negated, and a rest. `power` gets the
// bits of 2^n. In these steps the constants are the same for every unit, and for log too.
static inline float steps_in(float x, float unit, int bias, word *power) {
    float rounder = ROUNDER(unit / LOG_STEP, bias), sum = fused(x, LOG2_E / LOG_STEP, rounder);
    *power = bits_of(sum) << FRACTION_BITS;
    return rounder - sum;
}

// With n even, 2^n is the square of a normal number, even where the result is subnormal. That saves more than
// the longer polynomial costs.
float expf(float x) {
    float near = limited(x, EXP_LIMIT);
    word bits;
    float steps = steps_in(near, 2, EXPONENT_BIAS, &bits), root = unless_nan(bits, x);
    float rest = fused(steps, LN2_LOW * LOG_STEP, fused(steps, LN2 * LOG_STEP, near));
    return fused(fused(fused(long_exp_polynomial(rest), rest, 0.5f), rest, 1), rest, 1) * root * root;
}

float exp2f(float x) {
    float rounder = ROUNDER(1, 2 * EXPONENT_BIAS), near = limited(x, 160), biased = near + rounder;
    float rest = near - (biased - rounder);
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

// (exp(2x) - 1) / (exp(2x) + 1), where 2|x| = n log(2) + 2r, and both are divided by 2^(n + 1).
float tanhf(float x) {
    float below = -__builtin_fminf(magnitude(x), 10);
    // The greater bias sets the sign, so this is -2^-n.
    word bits;
    float steps = steps_in(below, 0.5f, EXPONENT_BIAS + 256, &bits), inverse = unless_nan(bits, x);
    float rest = -fused(steps, LN2 * LOG_STEP, below);
    float slope = fused(fused(tanh_polynomial(rest), rest, 1), rest, 1);
    float above = fused(slope, rest, fused(inverse, 0.5f, 0.5f));
    return with_sign(above / (above - inverse), x);
}
