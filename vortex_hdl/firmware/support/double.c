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

/* Beside a number with this exponent field, a zero or a subnormal is lost in the rounding, even if it is
   taken for a normal number. And no sum with it is subnormal. */
#define LEAST_FIELD 64

/* Shifts are products with a power of two here, since that gives both words for two instructions. */
INLINE double sum(double a, double b) {
    bool swap = high_word(bits_of(a)) << 1 < high_word(bits_of(b)) << 1;
    uint64_t exchange = CHOOSE(swap, bits_of(a) ^ bits_of(b), 0);
    double large = double_of(bits_of(a) ^ exchange), small = double_of(bits_of(b) ^ exchange);
    if (RARELY(field_of(large) - LEAST_FIELD >= 0x7fd - LEAST_FIELD))
        return any_sum(large, small);

    uint32_t distance = field_of(large) - field_of(small);
    uint32_t factor = (uint32_t)(distance < 64) << 31 >> distance % 32;
    uint64_t addend = from_normal(small).significand;
    uint64_t upper = word_product(high_word(addend), factor), lower = word_product(addend, factor);
    uint32_t middle = (uint32_t)upper | high_word(lower);
    bool far = distance & 32;
    bool lost = (uint32_t)lower | CHOOSE(far, middle, 0);
    uint64_t aligned = join(CHOOSE(far, 0, high_word(upper)), CHOOSE(far, high_word(upper), middle) | lost);

    /* The top bit is left free for a carry. And a - b is ~(~a + b). */
    uint32_t high = opaque(high_word(bits_of(large)) << 11 | TOP_BIT) >> 1, low = bits_of(large);
    uint64_t opposed = (int64_t)(bits_of(a) ^ bits_of(b)) >> 63;
    uint64_t total = ((join(high | low >> 22, low << 10) ^ opposed) + aligned) ^ opposed;
    uint32_t top = opaque(high_word(bits_of(large)) >> 20);
    /* If the high words were equal, the total is near zero, and may be negative. */
    if (RARELY(opaque((high_word(total) + 1024) | ~opposed) < 2048))
        return small_difference(total, top);

    /* As a float, the top 24 bits have an exponent field of 150, less the number of leading zeros. */
    uint32_t length = single_bits(high_word(total) >> 8) >> 23;
    factor = 1 << 22 >> length % 32;
    lower = word_product(total, factor);
    uint64_t significand = join(high_word(total) * factor | high_word(lower), lower);
    return packed(opaque(top + length - 150) << 20, significand);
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
