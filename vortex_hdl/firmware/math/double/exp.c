// Exponentials: 2^x = 2^n 2^f, where n is whole and |f| <= 1/2.

#include "internal.h"

typedef struct {
    int whole;
    // (2^f - 1) / f, in Q62.
    int64_t slope;
    wide value;
} power;

INLINE power power_of_two(precise x) {
    int exponent = at_most(x.head.exponent, 12);
    int left = at_least(exponent + 1, 0), right = at_most(left - exponent - 1, 63);
    uint64_t fraction = (short_shift_left(x.head.significand, left) | spilled_left(x.tail, left)) >> right;
    // Inverting the bits negates nearly enough.
    int negative = (int32_t)x.head.sign >> 31;
    fraction ^= (int64_t)negative;
    int whole = (spilled_left(high_word(x.head.significand), left) ^ negative) + (fraction >> 63);

    int64_t slope = POLYNOMIAL(exp2, fraction);
    uint64_t value = FIXED_ONE + signed_upper_product(slope, fraction);
    return (power){whole, slope, nearly_normalized(value << 1, whole, 0)};
}

wide __vx_wide_exp2(precise x) { return power_of_two(x).value; }

INLINE double exponential(double x, precise log2_of_base) {
    if (RARELY(is_nan(x))) return NOT_A_NUMBER;
    // A zero or a subnormal may pass for any other tiny number.
    return rounded(power_of_two(precise_times(extended(from_normal(x)), log2_of_base)).value);
}

EXPORT(double, exp, double x) { return exponential(x, LOG2_E); }
EXPORT(double, exp2, double x) { return exponential(x, extended(ONE)); }
EXPORT(double, exp10, double x) { return exponential(x, LOG2_10); }

OUT_OF_LINE wide wide_expm1(wide x) {
    precise exponent = precise_times(extended(x), LOG2_E);
    power parts = power_of_two(exponent);
    return either(parts.whole, minus(parts.value, ONE), times(exponent.head, from_fixed(parts.slope)));
}

EXPORT(double, expm1, double x) {
    if (RARELY(is_nan(x))) return NOT_A_NUMBER;
    return rounded(wide_expm1(widened(x)));
}

EXPORT(double, cosh, double x) {
    if (RARELY(is_nan(x))) return NOT_A_NUMBER;
    wide grown = wide_exp(from_normal(x));
    return rounded(scaled(plus(grown, over(ONE, grown)), -1));
}

EXPORT(double, sinh, double x) {
    if (RARELY(is_nan(x))) return NOT_A_NUMBER;
    wide growth = wide_expm1(magnitude(widened(x)));
    return rounded(signed_as(scaled(plus(growth, over(growth, plus(growth, ONE))), -1), sign_of(x)));
}

EXPORT(double, tanh, double x) {
    if (RARELY(is_nan(x))) return NOT_A_NUMBER;
    wide growth = wide_expm1(scaled(magnitude(widened(x)), 1));
    return rounded(signed_as(over(growth, plus(growth, scaled(ONE, 1))), sign_of(x)));
}
