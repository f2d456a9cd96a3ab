// Exact or correctly rounded functions: rounding to integers, and a double's fields.

#include "internal.h"

enum direction { INWARD, DOWNWARD, UPWARD, NEAREST_AWAY, NEAREST_EVEN };

// The bits of a double count up through its values, so adding the bit of the units steps to the next integer.
INLINE double to_whole(double x, enum direction direction) {
    int exponent = field_of(x) - EXPONENT_BIAS;
    uint64_t mask =
        CHOOSE(exponent < 0, ~SIGN_BIT, ((1ull << FRACTION_BITS) - 1) >> (at_most(exponent, 63) & 63));
    uint64_t kept = bits_of(x) & ~mask, dropped = bits_of(x) & mask;
    uint64_t unit = CHOOSE(exponent < 0, ONE_BITS, mask + 1);
    uint64_t half = CHOOSE(exponent < 0, bits_of(0.5), unit >> 1);
    bool outward = direction == DOWNWARD       ? sign_of(x)
                   : direction == UPWARD       ? !sign_of(x)
                   : direction == NEAREST_AWAY ? dropped >= half
                   : direction == NEAREST_EVEN ? dropped + ((kept & unit) != 0) > half
                                               : false;
    return double_of(kept + CHOOSE(outward & (dropped != 0), unit, 0));
}

EXPORT(double, trunc, double x) { return to_whole(x, INWARD); }
EXPORT(double, floor, double x) { return to_whole(x, DOWNWARD); }
EXPORT(double, ceil, double x) { return to_whole(x, UPWARD); }
EXPORT(double, round, double x) { return to_whole(x, NEAREST_AWAY); }
EXPORT(double, rint, double x) { return to_whole(x, NEAREST_EVEN); }
EXPORT(double, nearbyint, double x) { return __vx_rint(x); }
EXPORT(double, roundeven, double x) { return __vx_rint(x); }
EXPORT(long, lround, double x) { return __vx_round(x); }
EXPORT(long, lrint, double x) { return __vx_rint(x); }
EXPORT(long long, llround, double x) { return __vx_round(x); }
EXPORT(long long, llrint, double x) { return __vx_rint(x); }

EXPORT(double, modf, double x, double *whole) {
    *whole = __vx_trunc(x);
    return with_sign(is_infinite(x) ? 0 : x - *whole, sign_of(x));
}

EXPORT(double, fabs, double x) { return with_sign(x, 0); }
EXPORT(double, copysign, double x, double y) { return with_sign(x, sign_of(y)); }

// For numbers that differ, with -0 below +0.
INLINE bool is_below(double x, double y) { return (bits_of(x) < bits_of(y)) ^ !!(sign_of(x) | sign_of(y)); }

INLINE double extreme(double x, double y, bool prefers_x) {
    return double_of(CHOOSE(is_nan(y) | (prefers_x & !is_nan(x)), bits_of(x), bits_of(y)));
}

EXPORT(double, fmin, double x, double y) { return extreme(x, y, is_below(x, y)); }
EXPORT(double, fmax, double x, double y) { return extreme(x, y, !is_below(x, y)); }
EXPORT(double, fdim, double x, double y) { return x <= y ? 0 : x - y; }

EXPORT(double, frexp, double x, int *exponent) {
    *exponent = 0;
    if (RARELY(!is_finite_nonzero(x))) return x;
    wide value = widened(x);
    *exponent = value.exponent + 1;
    return rounded_to_normal(scaled(value, -value.exponent - 1));
}

EXPORT(double, ldexp, double x, int n) {
    if (RARELY(!is_finite(x))) return x;
    return rounded(scaled(widened(x), at_most(at_least(n, -4000), 4000)));
}

EXPORT(double, scalbn, double x, int n) { return __vx_ldexp(x, n); }
EXPORT(double, scalbln, double x, long n) { return __vx_ldexp(x, n); }

EXPORT(int, ilogb, double x) {
    if (RARELY(!is_finite_nonzero(x))) return is_zero(x) ? INT32_MIN : INT32_MAX;
    return widened(x).exponent;
}

EXPORT(double, logb, double x) {
    if (RARELY(!is_finite_nonzero(x))) return is_zero(x) ? infinity(TOP_BIT) : with_sign(x, 0);
    return widened(x).exponent;
}

EXPORT(double, nextafter, double x, double toward) {
    if (RARELY(is_nan(x) | is_nan(toward))) return NOT_A_NUMBER;
    if (RARELY(bits_of(x) == bits_of(toward))) return toward;
    if (RARELY(is_zero(x))) return with_sign(double_of(!is_zero(toward)), sign_of(toward));
    return double_of(bits_of(x) + (is_below(x, toward) == !sign_of(x) ? 1 : -1));
}

// A long double is a double.
EXPORT(double, nexttoward, double x, double toward) { return __vx_nextafter(x, toward); }

float __vx_nexttowardf(float x, double toward) {
    if (RARELY(x != x || is_nan(toward) || x == toward)) return x != x ? x : toward;
    if (RARELY(x == 0)) return single_of(sign_of(toward) | 1);
    return single_of(single_bits(x) + ((x < toward) == (x > 0) ? 1 : -1));
}
C_NAME(nexttowardf, __vx_nexttowardf)

EXPORT(double, nan, const char *payload) {
    (void)payload;
    return NOT_A_NUMBER;
}
