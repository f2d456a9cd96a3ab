// Inverse sine, cosine and tangent. Each is the angle of a point: some eighths of a turn, and a small
// arctangent.

#include "internal.h"

#define IN_RADIANS scaled(PI.head, -2)
#define IN_HALF_TURNS scaled(ONE, -2)

// The angle of a point other than the origin, times the `unit` that makes an eighth of a turn.
OUT_OF_LINE double angle_of(wide y, wide x, wide unit) {
    bool is_steep = is_smaller(x, y), is_left = x.sign;
    wide large = magnitude(either(is_steep, y, x)), small = magnitude(either(is_steep, x, y));
    // A point that is nearer the diagonal than the axis is measured from there.
    bool is_diagonal = is_smaller(times(large, TAN_SIXTEENTH_TURN.head), small);
    wide slope =
        over(minus(small, either(is_diagonal, large, ZERO)), plus(large, either(is_diagonal, small, ZERO)));
    wide rest = times(slope, from_fixed(POLYNOMIAL(atan, to_fixed(times(slope, slope), 64))));

    int eighths = CHOOSE(is_steep, 2 - is_diagonal, is_diagonal);
    eighths = CHOOSE(is_left, 4 - eighths, eighths);
    wide angle = plus(from_int(eighths), flipped(rest, (uint32_t)(is_steep ^ is_left) << 31));
    return rounded(signed_as(times(angle, unit), y.sign));
}

// An infinity must outweigh the largest double by far.
INLINE wide coordinate(double x) { return scaled(widened(x), CHOOSE(is_finite(x), 0, 2000)); }

INLINE double arctangent(double y, double x, wide unit) {
    if (RARELY(is_nan(x) | is_nan(y))) return NOT_A_NUMBER;
    wide across = either(is_zero(x) & is_zero(y), signed_as(ONE, sign_of(x)), coordinate(x));
    return angle_of(coordinate(y), across, unit);
}

OUT_OF_LINE double arc(double x, bool is_sine, wide unit) {
    if (RARELY(size_of(x) > ONE_BITS)) return NOT_A_NUMBER;
    wide given = widened(x), other = square_root(times(minus(ONE, given), plus(ONE, given)));
    return angle_of(either(is_sine, given, other), either(is_sine, other, given), unit);
}

EXPORT(double, asin, double x) { return arc(x, true, IN_RADIANS); }
EXPORT(double, acos, double x) { return arc(x, false, IN_RADIANS); }
EXPORT(double, atan, double x) { return arctangent(x, 1, IN_RADIANS); }
EXPORT(double, atan2, double y, double x) { return arctangent(y, x, IN_RADIANS); }

EXPORT(double, asinpi, double x) { return arc(x, true, IN_HALF_TURNS); }
EXPORT(double, acospi, double x) { return arc(x, false, IN_HALF_TURNS); }
EXPORT(double, atanpi, double x) { return arctangent(x, 1, IN_HALF_TURNS); }
EXPORT(double, atan2pi, double y, double x) { return arctangent(y, x, IN_HALF_TURNS); }
