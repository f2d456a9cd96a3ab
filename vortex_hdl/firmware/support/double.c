/* Arithmetic on doubles, under the names that clang calls. Ordinary operands take one path with no branch. */
#include "wide.h"

#define OUT_OF_LINE static __attribute__((noinline))

OUT_OF_LINE double finite_sum(double a, double b) { return rounded(plus(widened(a), widened(b))); }

INLINE double any_sum(double large, double small) {
    if (!is_finite(large))
        return is_nan(small) || (bits_of(large) ^ bits_of(small)) == SIGN_BIT ? NOT_A_NUMBER : large;
    if (!(rank_of(large) | rank_of(small)))
        return double_of(bits_of(large) & bits_of(small));
    return finite_sum(large, small);
}

/* What is left when most bits cancel. `top` has the sign and the exponent field that belong to bit 62. */
OUT_OF_LINE double small_difference(int64_t total, uint32_t top) {
    uint32_t sign = CHOOSE(total, (top << 20 ^ high_word(total)) & TOP_BIT, 0);
    wide rest = normalized(CHOOSE(total < 0, -total, total), (top & 0x7ff) + 1 - EXPONENT_BIAS, sign);
    return rounded_to_normal(either(total, rest, (wide){0, 1 - EXPONENT_BIAS, 0}));
}

/* A significand with its leading bit some places below bit 62, and with bit 0 standing for all that is lost.
   Only the low 11 bits of `places` count, and from 64 on the result is 0. A shift is a product with a power
   of two here, since that gives both words for two instructions. */
INLINE uint64_t aligned(double x, uint32_t places) {
    uint64_t significand = from_normal(x).significand;
    uint32_t factor = opaque(TOP_BIT >> places % 32);
    uint64_t upper = word_product(high_word(significand), factor), lower = word_product(significand, factor);
    uint32_t high = high_word(upper), low = (uint32_t)upper | high_word(lower), lost = lower;
    if (RARELY(places & 0x7e0)) {
        /* The empty statement keeps this a branch, which spares near operands the choices. */
        __asm__ volatile("");
        lost = CHOOSE(places & 0x7c0, 0, lost | low);
        low = CHOOSE(places & 0x7c0, 0, high);
        high = 0;
    }
    return join(high, low | (lost != 0));
}

INLINE double sum(double a, double b) {
    bool swap = high_word(bits_of(a)) << 1 < high_word(bits_of(b)) << 1;
    uint64_t exchange = CHOOSE(swap, bits_of(a) ^ bits_of(b), 0);
    double large = double_of(bits_of(a) ^ exchange), small = double_of(bits_of(b) ^ exchange);
    /* The sum is worked out with the larger one's leading bit at bit 60, so this is the sign and exponent
       field of bit 62. With that field from 64 up, no sum overflows or is subnormal, and a zero or subnormal
       addend is lost in the rounding even though it is taken for a normal number. */
    uint32_t top = opaque((high_word(bits_of(large)) >> 20) + 2);
    if (RARELY(!(top & 0x7c0)))
        return any_sum(large, small);

    uint64_t addend = aligned(small, top - (high_word(bits_of(small)) >> 20));
    uint32_t high = opaque(high_word(bits_of(large)) << 11 | TOP_BIT) >> 3, low = bits_of(large);
    /* a - b is a + 1 + ~b, and a's low bits have room for the 1. */
    uint32_t opposed = opaque((int32_t)high_word(bits_of(a) ^ bits_of(b)) >> 31);
    uint64_t total = join(high | low >> 24, (low << 8) - opposed) + (addend ^ join(opposed, opposed));
    /* At most 24 bits, which a float holds. If the operands' high words were equal, it may be negative. */
    int32_t leading = opaque(high_word(total) & -64);
    if (RARELY(leading <= 0))
        return small_difference(total, top);

    /* The float's exponent field is 158, less the number of leading zeros. */
    uint32_t length = single_bits(leading) >> 23, factor = 1 << 30 >> length % 32;
    uint64_t lower = word_product(total, factor);
    uint64_t significand = join(high_word(total) * factor | high_word(lower), lower);
    return packed(opaque(top + length - 158) << 20, significand);
}

double __adddf3(double a, double b) { return sum(a, b); }
double __subdf3(double a, double b) { return sum(a, double_of(bits_of(b) ^ SIGN_BIT)); }

/* Rounds as the exact product does, if the operands are doubles. */
INLINE wide sticky_product(wide a, wide b) {
    uint32_t a_high = high_word(a.significand), b_high = high_word(b.significand);
    uint64_t lowest = word_product(a.significand, b.significand);
    uint64_t first = word_product(a_high, b.significand) + high_word(lowest);
    uint64_t second = word_product(a.significand, b_high) + (uint32_t)first;
    uint64_t upper = word_product(a_high, b_high) + high_word(first) + high_word(second);
    bool lost = (uint32_t)lowest | (uint32_t)second;
    return nearly_normalized(upper | lost, a.exponent + b.exponent + 1, a.sign ^ b.sign);
}

OUT_OF_LINE double any_product(double a, double b) {
    uint32_t sign = sign_of(a) ^ sign_of(b);
    bool zero = is_zero(a) | is_zero(b);
    if (!is_finite(a) | !is_finite(b))
        return (is_nan(a) | is_nan(b) | zero) ? NOT_A_NUMBER : infinity(sign);
    return zero ? with_sign(0, sign) : rounded(sticky_product(widened(a), widened(b)));
}

double __muldf3(double a, double b) {
    bool in_range = field_of(a) + field_of(b) - (EXPONENT_BIAS + 1) < 0x7fd;
    if (RARELY(!opaque(is_normal(a) & is_normal(b) & in_range)))
        return any_product(a, b);
    return rounded_to_normal(sticky_product(from_normal(a), from_normal(b)));
}

INLINE double quotient(wide a, wide b) {
    uint64_t digits = candidate(fixed_quotient(a.significand, b.significand));
    int64_t remainder = (a.significand << 44) - digits * (b.significand >> 11);
    return rounded(settled(digits, remainder, a.exponent - b.exponent, a.sign ^ b.sign));
}

OUT_OF_LINE double any_quotient(double a, double b) {
    uint32_t sign = sign_of(a) ^ sign_of(b);
    bool infinite = is_infinite(a) | is_zero(b), zero = is_zero(a) | is_infinite(b);
    if (is_nan(a) | is_nan(b) | (infinite & zero))
        return NOT_A_NUMBER;
    if (infinite | zero)
        return infinite ? infinity(sign) : with_sign(0, sign);
    return quotient(widened(a), widened(b));
}

double __divdf3(double a, double b) {
    if (RARELY(!opaque(is_normal(a) & is_normal(b))))
        return any_quotient(a, b);
    return quotient(from_normal(a), from_normal(b));
}

int __unorddf2(double a, double b) { return is_nan(a) | is_nan(b); }

/* Returns -1, 0 or 1, or `unordered` if either is a NaN. */
INLINE int compare(double a, double b, int unordered) {
    bool same = (bits_of(a) == bits_of(b)) | !(rank_of(a) | rank_of(b));
    /* Unless both are positive, the bits are in the opposite order. */
    bool below = (bits_of(a) < bits_of(b)) ^ ((bits_of(a) | bits_of(b)) >> 63);
    return CHOOSE(__unorddf2(a, b), unordered, CHOOSE(same, 0, -below | 1));
}

int __ledf2(double a, double b) { return compare(a, b, 1); }
int __ltdf2(double a, double b) { return compare(a, b, 1); }
int __gedf2(double a, double b) { return compare(a, b, -1); }
int __gtdf2(double a, double b) { return compare(a, b, -1); }

int __eqdf2(double a, double b) {
    return CHOOSE(rank_of(a) | rank_of(b), (bits_of(a) != bits_of(b)) | is_nan(a), 0);
}
int __nedf2(double a, double b) { return __eqdf2(a, b); }
