// Inverse sine, cosine and tangent, in radians and in half turns.

#include "internal.h"

// 1 or 0. Multiplying by it chooses between two formulas without dividing the warp.
static inline float indicator(int condition) { return condition; }

// quarters * pi/2 + rest
static inline float plus_quarter_turns(float quarters, float rest) {
    return fused(quarters, HALF_PI, fused(quarters, HALF_PI_LOW, rest));
}

// asin(|x|) = quarters * pi/2 + the result. Above 1/2 that is pi/2 - 2 asin(sqrt((1 - |x|) / 2)).
static inline float asin_reduced(float x, float *quarters) {
    float size = magnitude(x);
    float folded = fused(size, -0.5f, 0.5f);
    float is_large = indicator(size > 0.5f);
    float square = __builtin_fminf(size * size, folded);
    float sine = fused(is_large, square_root(folded), fused(-is_large, size, size));
    *quarters = is_large;
    return fused(sine * square, asin_polynomial(square), sine) * fused(is_large, -3, 1);
}

float asinf(float x) {
    float quarters, rest = asin_reduced(x, &quarters);
    return with_sign(plus_quarter_turns(quarters, rest), x);
}

float acosf(float x) {
    float quarters, rest = asin_reduced(x, &quarters);
    return plus_quarter_turns(1 - with_sign(quarters, x), -flipped(rest, bits_of(x)));
}

// For |x| <= 1.
static inline float small_atan(float x) { return fused(x * (x * x), atan_polynomial(x * x), x); }

float atan2f(float y, float x) {
    float across = magnitude(x), up = magnitude(y);
    float slope = __builtin_fminf(across, up) / __builtin_fmaxf(across, up);
    if (RARELY(isnan(slope) | isnan(x) | isnan(y))) {
        if (isnan(x) || isnan(y)) return NAN;
        slope = up != 0;
    }
    // In the upper half plane the angle is t, pi/2 - t, pi/2 + t or pi - t.
    word is_steep = up > across, is_left = bits_of(x) >> 31;
    float rest = flipped(small_atan(slope), (is_steep ^ is_left) << 31);
    return with_sign(plus_quarter_turns(is_steep + 2 * (is_left & ~is_steep), rest), y);
}

float atanf(float x) {
    float size = magnitude(x);
    if (RARELY(isnan(x))) return NAN;
    word is_steep = size > 1;
    float rest = flipped(small_atan(__builtin_fminf(size, 1 / size)), is_steep << 31);
    return with_sign(plus_quarter_turns(is_steep, rest), x);
}

static inline float in_half_turns(float radians) { return TIMES(radians, INVERSE_PI); }

float asinpif(float x) { return in_half_turns(asinf(x)); }
float acospif(float x) { return in_half_turns(acosf(x)); }
float atanpif(float x) { return in_half_turns(atanf(x)); }
float atan2pif(float y, float x) { return in_half_turns(atan2f(y, x)); }
