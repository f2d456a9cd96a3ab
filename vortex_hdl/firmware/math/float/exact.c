// Exact or correctly rounded functions: single instructions, rounding to integers, and a float's fields.

#include "internal.h"

// Programs that split and join by hand rely on these having no branch.
float sqrtf(float x) { return square_root(x); }
float fabsf(float x) { return magnitude(x); }
float copysignf(float x, float y) { return with_sign(x, y); }
float fmaf(float x, float y, float z) { return fused(x, y, z); }
float fminf(float x, float y) { return __builtin_fminf(x, y); }
float fmaxf(float x, float y) { return __builtin_fmaxf(x, y); }

float fdimf(float x, float y) { return x <= y ? 0 : x - y; }

float floorf(float x) { return __builtin_elementwise_floor(x); }
float ceilf(float x) { return __builtin_elementwise_ceil(x); }
float truncf(float x) { return __builtin_elementwise_trunc(x); }
float roundf(float x) { return __builtin_elementwise_round(x); }
float rintf(float x) { return __builtin_elementwise_rint(x); }
float nearbyintf(float x) { return __builtin_elementwise_rint(x); }
long lroundf(float x) { return (long)__builtin_elementwise_round(x); }
long lrintf(float x) { return (long)__builtin_elementwise_rint(x); }
long long llroundf(float x) { return (long long)__builtin_elementwise_round(x); }
long long llrintf(float x) { return (long long)__builtin_elementwise_rint(x); }

float modff(float x, float *whole) {
    *whole = __builtin_elementwise_trunc(x);
    return with_sign(isinf(x) ? 0 : x - *whole, x);
}

float frexpf(float x, int *exponent) {
    *exponent = 0;
    if (RARELY(!is_finite_nonzero(x))) return x;
    float fraction = normalized(x, exponent);
    ++*exponent;
    return 0.5f * fraction;
}

float ldexpf(float x, int n) {
    if (RARELY(!is_finite_nonzero(x))) return x;
    int exponent;
    float fraction = normalized(x, &exponent);
    int least = -200 - exponent, most = 200 - exponent;
    return scaled(fraction, exponent + (n < least ? least : n > most ? most : n));
}

float scalbnf(float x, int n) { return ldexpf(x, n); }
float scalblnf(float x, long n) { return ldexpf(x, n); }

int ilogbf(float x) {
    if (RARELY(!is_finite_nonzero(x))) return x == 0 ? FP_ILOGB0 : isnan(x) ? FP_ILOGBNAN : __INT_MAX__;
    int exponent;
    normalized(x, &exponent);
    return exponent;
}

float logbf(float x) {
    if (RARELY(!is_finite_nonzero(x))) return x == 0 ? -INFINITY : x * x;
    return ilogbf(x);
}

float nextafterf(float x, float toward) {
    if (RARELY(isnan(x) || isnan(toward))) return NAN;
    if (x == toward) return toward;
    if (x == 0) return with_sign(from_bits(1), toward);
    return from_bits(bits_of(x) + ((x < toward) == (x > 0) ? 1 : -1));
}

float nanf(const char *payload) {
    (void)payload;
    return NAN;
}
