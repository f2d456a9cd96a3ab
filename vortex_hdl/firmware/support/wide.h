/* Wide numbers: 64 bits of significand, 11 more than a double's, and an exponent that does not overflow.
 *
 * Doubles are taken apart into these, and rounded once at the end, to nearest even. There are no infinities,
 * NaNs or subnormals in between, so that the operations need no branch. Each is good to about 2^-60.
 */
#pragma once
#include "words.h"

#define SIGN_BIT 0x8000000000000000u
#define FRACTION_BITS 52
#define EXPONENT_BIAS 1023
/* A NaN that is made is the canonical one, as in the FPU. One that is given may be passed on. */
#define NOT_A_NUMBER __builtin_nan("")

INLINE uint64_t bits_of(double value) { return __builtin_bit_cast(uint64_t, value); }
INLINE double double_of(uint64_t bits) { return __builtin_bit_cast(double, bits); }

INLINE uint32_t sign_of(double x) { return high_word(bits_of(x)) & TOP_BIT; }
INLINE uint32_t field_of(double x) { return high_word(bits_of(x)) << 1 >> 21; }
/* Orders as |x| does. */
INLINE uint64_t size_of(double x) { return bits_of(x) & ~SIGN_BIT; }
INLINE double with_sign(double x, uint32_t sign) { return double_of(size_of(x) | join(sign, 0)); }

/* One word that tells zero, infinity and NaN from the rest. */
INLINE uint32_t rank_of(double x) { return high_word(bits_of(x)) << 1 | ((uint32_t)bits_of(x) != 0); }
#define INFINITE_RANK 0xffe00000u

INLINE bool is_finite(double x) { return field_of(x) != 0x7ff; }
INLINE bool is_infinite(double x) { return rank_of(x) == INFINITE_RANK; }
INLINE bool is_nan(double x) { return rank_of(x) > INFINITE_RANK; }
INLINE bool is_zero(double x) { return !rank_of(x); }
INLINE bool is_finite_nonzero(double x) { return rank_of(x) - 1 < INFINITE_RANK - 1; }
INLINE bool is_normal(double x) { return field_of(x) - 1 < 0x7fe; }
INLINE double infinity(uint32_t sign) { return with_sign(__builtin_inf(), sign); }

/* significand * 2^(exponent - 63), with the top bit set, or else zero with an exponent below all others. */
typedef struct {
    uint64_t significand;
    int exponent;
    uint32_t sign; /* TOP_BIT or 0 */
} wide;

#define ZERO_EXPONENT (-(1 << 20))
#define ZERO ((wide){0, ZERO_EXPONENT, 0})
#define ONE ((wide){SIGN_BIT, 0, 0})

INLINE wide normalized(uint64_t significand, int exponent, uint32_t sign) {
    bool far = !high_word(significand);
    significand = CHOOSE(far, significand << 32, significand);
    int shift = leading_zeros(high_word(significand));
    exponent = CHOOSE(high_word(significand), exponent - 32 * far - shift, ZERO_EXPONENT);
    return (wide){short_shift_left(significand, shift), exponent, sign};
}

/* Where one of the top two bits is set, or the number is zero already. */
INLINE wide nearly_normalized(uint64_t significand, int exponent, uint32_t sign) {
    int shift = !(significand >> 63);
    return (wide){join(high_word(significand) << shift | ((uint32_t)significand >> 31 & shift),
                       (uint32_t)significand << shift),
                  exponent - shift, sign};
}

INLINE wide from_normal(double x) {
    return (wide){bits_of(x) << 11 | SIGN_BIT, field_of(x) - EXPONENT_BIAS, sign_of(x)};
}

/* An infinity becomes 2^1024. */
INLINE wide widened(double x) {
    if (RARELY(!field_of(x)))
        return normalized(bits_of(x) << 11, 1 - EXPONENT_BIAS, sign_of(x));
    return from_normal(x);
}

INLINE wide from_int(int32_t value) {
    return normalized(join(value < 0 ? -(uint32_t)value : (uint32_t)value, 0), 31, value & TOP_BIT);
}

/* `top` has the sign and the exponent field less one. The leading bit adds that one, and so does a carry out
   of the rounding. */
INLINE double packed(uint32_t top, uint64_t significand) {
    uint32_t low = (uint32_t)significand >> 11 | opaque(high_word(significand)) << 21;
    uint32_t up = ((uint32_t)significand << 21 | (low & 1)) > TOP_BIT;
    low += up;
    return double_of(join(top + (high_word(significand) >> 11) + (low < up), low));
}

INLINE double rounded_to_normal(wide x) {
    return packed(x.sign + ((uint32_t)(x.exponent + EXPONENT_BIAS - 1) << 20), x.significand);
}

/* Bit 0 of the significand may stand for all lower bits too. */
INLINE double rounded(wide x) {
    if (RARELY((uint32_t)(x.exponent + EXPONENT_BIAS - 1) >= 0x7fe)) {
        if (x.exponent > 0)
            return infinity(x.sign);
        x.significand = shift_sticky(x.significand, 1 - EXPONENT_BIAS - x.exponent);
        x.exponent = 1 - EXPONENT_BIAS;
    }
    return rounded_to_normal(x);
}

INLINE wide signed_as(wide x, uint32_t sign) { return (wide){x.significand, x.exponent, sign}; }
INLINE wide flipped(wide x, uint32_t sign) { return signed_as(x, x.sign ^ sign); }
INLINE wide magnitude(wide x) { return signed_as(x, 0); }
/* x * 2^exponent */
INLINE wide scaled(wide x, int exponent) { return (wide){x.significand, x.exponent + exponent, x.sign}; }

INLINE wide either(bool condition, wide yes, wide no) {
    return (wide){condition ? yes.significand : no.significand, condition ? yes.exponent : no.exponent,
                  condition ? yes.sign : no.sign};
}

/* |a| < |b| */
INLINE bool is_smaller(wide a, wide b) { return a.exponent < b.exponent + (a.significand < b.significand); }

/* Rounds as the exact sum does, if the operands are doubles. */
INLINE wide plus(wide a, wide b) {
    bool swap = is_smaller(a, b);
    wide large = either(swap, b, a), small = either(swap, a, b);
    uint64_t aligned = shift_sticky(small.significand, large.exponent - small.exponent + 1);
    uint64_t opposed = -(uint64_t)(a.sign != b.sign);
    uint64_t sum = ((large.significand >> 1 ^ opposed) + aligned) ^ opposed;
    return normalized(sum, large.exponent + 1, CHOOSE(sum, large.sign, a.sign & b.sign));
}

INLINE wide minus(wide a, wide b) { return plus(a, flipped(b, TOP_BIT)); }

INLINE wide times(wide a, wide b) {
    uint64_t product = upper_product(a.significand, b.significand);
    return nearly_normalized(product, a.exponent + b.exponent + 1, a.sign ^ b.sign);
}

/* Quotients and roots start from the FPU's, and then take away its error e, which is below 2^-21, by a
   series. Qn stands for an integer that holds a number times 2^n. */

/* value * factor / 2^shift, modulo 2^64, for a shift from 1 to 32. */
INLINE uint64_t shifted_product(uint64_t value, uint32_t factor, int shift) {
    return (word_product(high_word(value), factor) << (32 - shift)) + (word_product(value, factor) >> shift);
}

/* e^2, both in Q83. */
INLINE int64_t error_squared(int64_t error) { return (error >> 32) * (error >> 32) >> 19; }

/* estimate * (1 + change), where the change is in Q83. */
INLINE uint64_t corrected(uint64_t estimate, int64_t change) {
    return estimate + (signed_upper_product(estimate >> 1, change) >> 18);
}

/* The quotient of two significands, in Q62. */
INLINE uint64_t fixed_quotient(uint64_t a, uint64_t b) {
    uint32_t inverse = 0x1p62f / high_word(b);
    int64_t error = -shifted_product(b, inverse, 11);
    return corrected(shifted_product(a, inverse, 32), error + error_squared(error));
}

/* The square root of a number from 1 to 4, both in Q62. */
INLINE uint64_t fixed_root(uint64_t square) {
    float rough = high_word(square) | !high_word(square) << 30;
    uint32_t inverse = 0x1p46f / __builtin_elementwise_sqrt(rough);
    uint64_t estimate = shifted_product(square, inverse, 31);
    int64_t error = -shifted_product(estimate, inverse, 10);
    return corrected(estimate, (error >> 1) + (3 * error_squared(error) >> 3));
}

/* The divisor is not zero. */
INLINE wide over(wide a, wide b) {
    uint64_t quotient = fixed_quotient(a.significand, b.significand);
    return normalized(quotient, a.exponent - b.exponent + 1, a.sign ^ b.sign);
}

/* The significand of x as a number from 1 to 4, in Q62, that leaves an even exponent. */
INLINE uint64_t radicand(wide x) { return CHOOSE(x.exponent & 1, x.significand, x.significand >> 1); }

INLINE wide square_root(wide x) { return normalized(fixed_root(radicand(x)), (x.exponent >> 1) + 1, 0); }

/* To round a quotient or root rightly, cut it to Q55, where the remainder tells on which side the truth
   lies. */
INLINE uint64_t candidate(uint64_t fixed) { return (fixed + 64) >> 7; }

INLINE wide settled(uint64_t candidate, int64_t remainder, int exponent, uint32_t sign) {
    return nearly_normalized((candidate + (remainder >> 63)) << 8 | (remainder != 0), exponent, sign);
}
