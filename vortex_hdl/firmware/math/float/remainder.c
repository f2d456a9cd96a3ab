// Remainders, which are exact: long division of the significands as integers.

#include "internal.h"

static inline word significand_of(float x, int *exponent) {
    return (bits_of(normalized(x, exponent)) & FRACTION_MASK) | SMALLEST_NORMAL_BITS;
}

// |x| modulo |y|, and the low bits of the quotient.
static inline float divided(float x, float y, word *quotient) {
    *quotient = 0;
    if (RARELY(!isfinite(x) || isnan(y) || y == 0)) return NAN;
    if (magnitude(x) < magnitude(y)) return magnitude(x);
    int x_exponent, y_exponent;
    word rest = significand_of(x, &x_exponent), divisor = significand_of(y, &y_exponent);
    int remaining = x_exponent - y_exponent;
    do {
        // A word has room for 8 bits above a significand.
        int step = remaining < 8 ? remaining : 8;
        rest <<= step;
        word digit = rest / divisor;
        rest -= digit * divisor;
        *quotient = (*quotient << step) + digit;
        remaining -= step;
    } while (remaining);
    return scaled(rest, y_exponent - FRACTION_BITS);
}

float fmodf(float x, float y) {
    word quotient;
    return with_sign(divided(x, y, &quotient), x);
}

float remquof(float x, float y, int *quotient) {
    word count;
    float rest = divided(x, y, &count), beyond = magnitude(y) - rest;
    if (beyond < rest || (beyond == rest && count & 1)) {
        rest = -beyond;
        count++;
    }
    // OpenCL asks for exactly 7 bits, and C for at least 3.
    int low_bits = count & 0x7f;
    *quotient = (bits_of(x) ^ bits_of(y)) & SIGN_BIT ? -low_bits : low_bits;
    return flipped(rest, bits_of(x));
}

float remainderf(float x, float y) {
    int quotient;
    return remquof(x, y, &quotient);
}
