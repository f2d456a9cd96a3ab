// x * y + z with one rounding: the whole product and the addend meet in 128 bits.

#include "internal.h"

INLINE uint128 shift_128_sticky(uint128 value, int count) {
    count = at_most(count, 127);
    bool far = count & 64;
    uint64_t lost = CHOOSE(far, (uint64_t)value, 0);
    uint64_t low = CHOOSE(far, (uint64_t)(value >> 64), (uint64_t)value);
    uint64_t high = CHOOSE(far, 0, (uint64_t)(value >> 64));
    count &= 63;
    low = high << 1 << (63 - count) | shift_sticky(low, count) | (lost != 0);
    return (uint128)(high >> count) << 64 | low;
}

EXPORT(double, fma, double x, double y, double z) {
    if (RARELY(!is_finite_nonzero(x) | !is_finite_nonzero(y))) return x * y + z;
    if (RARELY(!is_finite(z))) return z;
    wide a = widened(x), b = widened(y), c = widened(z);
    // Both are in Q124, which leaves room for a carry and a sign.
    uint128 product = (uint128)(a.significand >> 1) * (b.significand >> 1);
    uint128 addend = (uint128)c.significand << 61;
    int excess = a.exponent + b.exponent - c.exponent;
    bool keeps_product = excess >= 0;
    uint128 kept = keeps_product ? product : addend, opposed = -(uint128)((a.sign ^ b.sign) != c.sign);
    uint128 aligned = shift_128_sticky(keeps_product ? addend : product, keeps_product ? excess : -excess);
    uint128 total = ((kept ^ opposed) + aligned) ^ opposed;

    uint32_t sign = CHOOSE(total != 0, CHOOSE(keeps_product, a.sign ^ b.sign, c.sign), 0);
    precise sum = from_signed_128_bits(total, c.exponent + at_least(excess, 0) + 3, sign);
    sum.head.significand |= sum.tail != 0;
    return rounded(sum.head);
}
