// Sine, cosine and tangent: |x| is n + r quarter turns with |r| <= 1/2, and n chooses the sine or cosine of
// r.

#include "internal.h"

typedef struct {
    uint32_t quadrant;
    wide rest;
} angle;

INLINE uint64_t window(const uint32_t *words, int shift) {
    return short_shift_left(join(words[0], words[1]), shift) | spilled_left(words[2], shift);
}

// Payne and Hanek's reduction: multiplies the 53 bits of x by just those 192 bits of 2/pi that decide the
// product modulo 4. No double is nearer than 2^-62 to a multiple of pi/2, so 64 good bits always remain.
// That is cheap enough to serve all arguments but the smallest.
OUT_OF_LINE angle from_radians(double x) {
    wide size = magnitude(widened(x));
    int first_bit = size.exponent + 10;
    if (first_bit < 0) return (angle){0, times(size, TWO_OVER_PI.head)};
    const uint32_t *words = &two_over_pi_words[first_bit / 32];
    int shift = first_bit % 32;
    uint64_t significand = size.significand >> 11;
    uint128 lower = (uint128)window(words + 4, shift) * significand;
    uint128 upper =
        ((uint128)window(words, shift) << 64 | window(words + 2, shift)) * significand + (lower >> 64);
    uint32_t quadrant = ((uint32_t)(upper >> 125) + 1) >> 1;
    return (angle){quadrant, from_signed_128_bits(upper << 2 | (uint64_t)lower >> 62, -1, 0).head};
}

// The angle of |x| pi radians.
INLINE angle from_half_turns(wide x) {
    uint64_t turns = CHOOSE(x.exponent < 0, x.significand >> (-x.exponent & 63), units_and_fraction(x));
    int64_t rest = turns << 2;
    wide reduced = normalized(CHOOSE(rest < 0, -(uint64_t)rest, rest), -1, high_word(rest) & TOP_BIT);
    bool is_small = x.exponent < -2;
    uint32_t quadrant = CHOOSE(is_small, 0, ((high_word(turns) >> 29) + 1) >> 1);
    return (angle){quadrant, either(is_small, scaled(magnitude(x), 1), reduced)};
}

// The sine of `later` quarter turns more than x. A zero is positive, as IEEE 754 asks of cospi and tanpi.
OUT_OF_LINE wide sine_of(angle x, uint32_t later) {
    uint32_t quadrant = x.quadrant + later;
    _Static_assert(COUNT(sin_terms) == COUNT(cos_terms), "Lanes go through both at once");
    int64_t square = to_fixed(times(x.rest, x.rest), 64);
    wide sum = from_fixed(polynomial(quadrant & 1 ? cos_terms : sin_terms, COUNT(sin_terms), square));
    wide sine = flipped(either(quadrant & 1, sum, times(sum, x.rest)), quadrant << 30 & TOP_BIT);
    return signed_as(sine, CHOOSE(high_word(sine.significand), sine.sign, 0));
}

OUT_OF_LINE double tangent_of(angle x, uint32_t sign) {
    wide sine = flipped(sine_of(x, 0), sign), cosine = sine_of(x, 1);
    return RARELY(!cosine.significand) ? infinity(sine.sign) : rounded(over(sine, cosine));
}

EXPORT(double, sin, double x) {
    if (RARELY(!is_finite(x))) return NOT_A_NUMBER;
    return rounded(flipped(sine_of(from_radians(x), 0), sign_of(x)));
}

EXPORT(double, cos, double x) {
    if (RARELY(!is_finite(x))) return NOT_A_NUMBER;
    return rounded(sine_of(from_radians(x), 1));
}

EXPORT(void, sincos, double x, double *sine, double *cosine) {
    *sine = *cosine = NOT_A_NUMBER;
    if (RARELY(!is_finite(x))) return;
    angle reduced = from_radians(x);
    *sine = rounded(flipped(sine_of(reduced, 0), sign_of(x)));
    *cosine = rounded(sine_of(reduced, 1));
}

EXPORT(double, tan, double x) {
    if (RARELY(!is_finite(x))) return NOT_A_NUMBER;
    return tangent_of(from_radians(x), sign_of(x));
}

wide __vx_wide_sinpi(wide x) { return flipped(sine_of(from_half_turns(x), 0), x.sign); }

EXPORT(double, sinpi, double x) {
    if (RARELY(!is_finite(x))) return NOT_A_NUMBER;
    return rounded(__vx_wide_sinpi(widened(x)));
}

EXPORT(double, cospi, double x) {
    if (RARELY(!is_finite(x))) return NOT_A_NUMBER;
    return rounded(sine_of(from_half_turns(widened(x)), 1));
}

EXPORT(double, tanpi, double x) {
    if (RARELY(!is_finite(x))) return NOT_A_NUMBER;
    return tangent_of(from_half_turns(widened(x)), sign_of(x));
}
