// Remainders, which are exact: long division of the significands as integers.

#include "internal.h"

// |x| modulo |y|, and the low bits of the quotient.
OUT_OF_LINE wide divided(wide x, wide y, uint32_t *quotient) {
    *quotient = 0;
    if (is_smaller(x, y)) return magnitude(x);
    uint64_t rest = x.significand >> 11, divisor = y.significand >> 11;
    uint32_t top = (divisor >> 31) + 1;
    int remaining = x.exponent - y.exponent;
    do {
        // A digit of 9 bits that the divisor's top 22 suggest is right, or one too small.
        int step = at_most(remaining, 9);
        rest = short_shift_left(rest, step);
        uint32_t digit = (uint32_t)(rest >> 31) / top;
        rest -= digit * divisor;
        bool is_short = rest >= divisor;
        rest -= CHOOSE(is_short, divisor, 0);
        *quotient = (*quotient << step) + digit + is_short;
        remaining -= step;
    } while (remaining);
    return normalized(rest, y.exponent + 11, 0);
}

INLINE bool is_undefined(double x, double y) { return !is_finite(x) | is_nan(y) | is_zero(y); }

EXPORT(double, fmod, double x, double y) {
    if (RARELY(is_undefined(x, y))) return NOT_A_NUMBER;
    uint32_t quotient;
    return rounded(signed_as(divided(widened(x), widened(y), &quotient), sign_of(x)));
}

EXPORT(double, remquo, double x, double y, int *quotient) {
    *quotient = 0;
    if (RARELY(is_undefined(x, y) | is_infinite(y))) return is_undefined(x, y) ? NOT_A_NUMBER : x;
    uint32_t count;
    wide divisor = magnitude(widened(y)), rest = divided(widened(x), divisor, &count);
    wide twice = scaled(rest, 1);
    bool rounds_up = CHOOSE(count & 1, !is_smaller(twice, divisor), is_smaller(divisor, twice));
    // OpenCL asks for exactly 7 bits, and C for at least 3.
    int low_bits = (count + rounds_up) & 0x7f;
    *quotient = sign_of(x) != sign_of(y) ? -low_bits : low_bits;
    return rounded(flipped(either(rounds_up, minus(rest, divisor), rest), sign_of(x)));
}

EXPORT(double, remainder, double x, double y) {
    int quotient;
    return __vx_remquo(x, y, &quotient);
}
