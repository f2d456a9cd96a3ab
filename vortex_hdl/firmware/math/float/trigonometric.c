// Sine, cosine and tangent: |x| = n pi/2 + r with |r| about pi/4 at most, and n chooses sin(r) or cos(r).

#include "internal.h"

typedef struct {
    word quadrant;
    float rest;
} angle;

// Payne and Hanek's reduction: multiplies the 24 bits of x by just those 96 bits of 2/pi that decide the
// product modulo 4. No float is nearer than 2^-30 to a multiple of pi/2, so 32 good bits always remain.
__attribute__((noinline)) static angle huge_angle(float x) {
    static const word two_over_pi[] = {TWO_OVER_PI_WORDS};
    if (!isfinite(x)) return (angle){0, NAN};
    word significand = (bits_of(x) & FRACTION_MASK) | SMALLEST_NORMAL_BITS;
    word first_bit = (bits_of(x) >> FRACTION_BITS) - (EXPONENT_BIAS + FRACTION_BITS) + 30;
    const word *words = &two_over_pi[first_bit / 32];
    word shift = first_bit % 32;
    word window[3];
    for (int i = 0; i < 3; i++) window[i] = words[i] << shift | words[i + 1] >> 1 >> (31 - shift);
    double_word product = ((double_word)(significand * window[0]) << 32) +
                          (double_word)significand * window[1] + ((double_word)significand * window[2] >> 32);

    word quadrant = ((word)(product >> 32) + (1u << 29)) >> 30;
    // The signed fraction, in three parts that each fit a float.
    double_word fraction = product << 2;
    float top = ((int)(fraction >> 32) >> 10) * 0x1p-22f;
    float middle = ((word)(fraction >> 21) & 0x1fffff) * 0x1p-43f;
    float bottom = ((word)fraction & 0x1fffff) * 0x1p-64f;
    pair turns = exact_sum(top, middle);
    turns.low += bottom;
    pair rest = pair_product(turns, (pair){HALF_PI, HALF_PI_LOW});
    return (angle){quadrant, rest.high + rest.low};
}

// The angle of |x| radians. Three floats of pi/2 are enough while n is small.
static inline angle from_radians(float x) {
    x = magnitude(x);
    if (RARELY(!(x < 0x1p17f))) return huge_angle(x);
    int quadrant = nearest_int(x * (2 * INVERSE_PI));
    float steps = quadrant;
    float rest = fused(steps, -HALF_PI_LOW, fused(steps, -HALF_PI, x));
    return (angle){quadrant, fused(steps, -HALF_PI_LOWEST, rest)};
}

// The angle of |x| pi radians. Every float from 2^24 up is an even integer.
static inline angle from_half_turns(float x) {
    x = magnitude(x);
    if (RARELY(!(x < 0x1p24f))) return (angle){0, x - x};
    int quadrant = nearest_int(2 * x);
    float rest = 2 * x - quadrant;
    return (angle){quadrant, TIMES(rest, HALF_PI)};
}

static inline float sine_of(angle x) {
    float square = x.rest * x.rest;
    float sine = fused(x.rest * square, sin_polynomial(square), x.rest);
    float cosine = fused(square, cos_polynomial(square), 1);
    // Chooses by arithmetic, since a branch would divide the warp.
    float is_odd = x.quadrant & 1;
    return flipped(fused(is_odd, cosine, fused(-is_odd, sine, sine)), x.quadrant << 30);
}

static inline float cosine_of(angle x) { return sine_of((angle){x.quadrant + 1, x.rest}); }

float sinf(float x) { return flipped(sine_of(from_radians(x)), bits_of(x)); }

float cosf(float x) { return cosine_of(from_radians(x)); }

void sincosf(float x, float *sine, float *cosine) {
    angle reduced = from_radians(x);
    *sine = flipped(sine_of(reduced), bits_of(x));
    *cosine = cosine_of(reduced);
}

float tanf(float x) {
    angle reduced = from_radians(x);
    return flipped(sine_of(reduced) / cosine_of(reduced), bits_of(x));
}

// Adding zero makes every zero positive, which gives zeros and infinities the signs that IEEE 754 asks for.

float sinpif(float x) { return flipped(sine_of(from_half_turns(x)) + 0.0f, bits_of(x)); }

float cospif(float x) { return cosine_of(from_half_turns(x)) + 0.0f; }

float tanpif(float x) {
    angle reduced = from_half_turns(x);
    return flipped((sine_of(reduced) + 0.0f) / (cosine_of(reduced) + 0.0f), bits_of(x));
}
