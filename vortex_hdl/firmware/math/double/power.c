// Powers and roots.

#include "internal.h"

// |x|^y with a sign, where neither is a NaN.
OUT_OF_LINE double power(double x, wide y, uint32_t sign) {
    // For zero and infinity, a logarithm that is huge even times the least y.
    precise logarithm = extended((wide){SIGN_BIT, 2000, is_zero(x) ? TOP_BIT : 0});
    if (!RARELY(!is_finite_nonzero(x))) logarithm = __vx_wide_log(widened(x));
    return rounded(signed_as(raised(logarithm, y), sign));
}

EXPORT(double, pow, double x, double y) {
    if (RARELY(is_nan(x) | is_nan(y))) return bits_of(x) == ONE_BITS || is_zero(y) ? 1 : NOT_A_NUMBER;
    wide exponent = widened(y);
    if (RARELY(!!sign_of(x) & is_finite_nonzero(x) & !is_whole(exponent))) return NOT_A_NUMBER;
    return power(x, exponent, CHOOSE(is_odd(exponent), sign_of(x), 0));
}

EXPORT(double, powr, double x, double y) {
    bool undefined = is_nan(x) | is_nan(y) | (!!sign_of(x) & !is_zero(x));
    undefined |= (!is_finite_nonzero(x) & is_zero(y)) | ((bits_of(x) == ONE_BITS) & is_infinite(y));
    return RARELY(undefined) ? NOT_A_NUMBER : power(x, widened(y), 0);
}

EXPORT(double, pown, double x, int n) {
    if (RARELY(is_nan(x))) return n ? NOT_A_NUMBER : 1;
    return power(x, from_int(n), sign_of(x) & (uint32_t)n << 31);
}

EXPORT(double, rootn, double x, int n) {
    if (RARELY(!n | is_nan(x) | (!!sign_of(x) & !is_zero(x) & !(n & 1)))) return NOT_A_NUMBER;
    uint32_t sign = sign_of(x) & (uint32_t)n << 31;
    if (RARELY(!is_finite_nonzero(x))) return is_zero(x) == (n < 0) ? infinity(sign) : with_sign(0, sign);
    // 1 / n is rounded. Taking out whole powers of two first keeps that error from growing.
    wide base = widened(x);
    int whole = base.exponent / n;
    wide root = raised(__vx_wide_log(scaled(base, -whole * n)), over(ONE, from_int(n)));
    return rounded(signed_as(scaled(root, whole), sign));
}

EXPORT(double, cbrt, double x) { return __vx_rootn(x, 3); }

EXPORT(double, sqrt, double x) {
    if (RARELY(!is_finite_nonzero(x) | !!sign_of(x))) return sign_of(x) && !is_zero(x) ? NOT_A_NUMBER : x;
    wide square = widened(x);
    uint64_t digits = candidate(fixed_root(radicand(square)));
    int64_t remainder = (radicand(square) << 48) - digits * digits;
    return rounded_to_normal(settled(digits, remainder, square.exponent >> 1, 0));
}

EXPORT(double, rsqrt, double x) {
    if (RARELY(!is_finite_nonzero(x) | !!sign_of(x)))
        return is_zero(x) ? infinity(sign_of(x)) : sign_of(x) || is_nan(x) ? NOT_A_NUMBER : 0;
    return rounded_to_normal(over(ONE, square_root(widened(x))));
}

EXPORT(double, hypot, double x, double y) {
    if (RARELY(!is_finite(x) | !is_finite(y)))
        return is_infinite(x) || is_infinite(y) ? infinity(0) : NOT_A_NUMBER;
    wide across = widened(x), up = widened(y);
    return rounded(square_root(plus(times(across, across), times(up, up))));
}
