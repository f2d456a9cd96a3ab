/* Arithmetic on doubles, under the names that clang calls. */
#include "binary_float.h"

#define SIGN sign_bit(true, DOUBLE)
#define NOT_A_NUMBER double_of(quiet_nan(DOUBLE))

__attribute__((noinline)) static double rounded(uint64_t significand, int exponent, bool negative) {
    return double_of(pack((struct unpacked){significand, exponent, negative}, DOUBLE));
}

double __adddf3(double left, double right) {
    bool swap = absolute(bits_of(left), DOUBLE) < absolute(bits_of(right), DOUBLE);
    uint64_t large = bits_of(swap ? right : left), small = bits_of(swap ? left : right);
    if (is_nan(large, DOUBLE))
        return NOT_A_NUMBER;
    if ((large ^ small) == SIGN)
        return is_infinite(large, DOUBLE) ? NOT_A_NUMBER : 0.0;
    if (is_infinite(large, DOUBLE) || is_zero(small, DOUBLE))
        return double_of(large);
    struct unpacked a = unpack(large, DOUBLE), b = unpack(small, DOUBLE);
    uint64_t aligned = shift_sticky(b.significand, a.exponent - b.exponent);
    return rounded(a.significand + (a.negative == b.negative ? aligned : -aligned), a.exponent, a.negative);
}

double __subdf3(double left, double right) { return __adddf3(left, double_of(bits_of(right) ^ SIGN)); }

double __muldf3(double left, double right) {
    uint64_t x = bits_of(left), y = bits_of(right), sign = (x ^ y) & SIGN;
    bool infinite = is_infinite(x, DOUBLE) || is_infinite(y, DOUBLE);
    bool zero = is_zero(x, DOUBLE) || is_zero(y, DOUBLE);
    if (is_nan(x, DOUBLE) || is_nan(y, DOUBLE) || (infinite && zero))
        return NOT_A_NUMBER;
    if (infinite || zero)
        return double_of(sign | (infinite ? infinity(DOUBLE) : 0));

    /* The upper half of the product, from four of 32 by 32 bits. With b doubled, it has 62 or 63 bits. */
    struct unpacked a = unpack(x, DOUBLE), b = unpack(y, DOUBLE);
    uint64_t a_high = a.significand >> 32, a_low = (uint32_t)a.significand;
    uint64_t b_high = b.significand >> 31, b_low = (uint32_t)(b.significand << 1);
    uint64_t lowest = a_low * b_low, first = a_high * b_low + (lowest >> 32);
    uint64_t second = a_low * b_high + (uint32_t)first;
    uint64_t upper = a_high * b_high + (first >> 32) + (second >> 32);
    int exponent = a.exponent + b.exponent + 1;
    if (!(upper >> LEADING_BIT)) {
        upper <<= 1;
        exponent--;
    }
    return rounded(upper | ((uint32_t)(lowest | second) != 0), exponent, sign);
}

double __divdf3(double left, double right) {
    uint64_t x = bits_of(left), y = bits_of(right), sign = (x ^ y) & SIGN;
    bool infinite = is_infinite(x, DOUBLE) || is_zero(y, DOUBLE);
    bool zero = is_zero(x, DOUBLE) || is_infinite(y, DOUBLE);
    if (is_nan(x, DOUBLE) || is_nan(y, DOUBLE) || (infinite && zero))
        return NOT_A_NUMBER;
    if (infinite || zero)
        return double_of(sign | (infinite ? infinity(DOUBLE) : 0));

    /* Long division of 53-bit numbers, 9 bits at a time. A digit that the divisor's top 22 bits suggest is
       right, or one too small. */
    struct unpacked a = unpack(x, DOUBLE), b = unpack(y, DOUBLE);
    uint64_t remainder = a.significand >> 10, divisor = b.significand >> 10, quotient = 0;
    uint32_t top = (divisor >> 31) + 1;
    for (int step = 0; step < 7; step++) {
        remainder <<= step ? 9 : 8;
        uint32_t digit = (uint32_t)(remainder >> 31) / top;
        remainder -= digit * divisor;
        bool short_by_one = remainder >= divisor;
        remainder -= short_by_one ? divisor : 0;
        quotient = quotient << 9 | (digit + short_by_one);
    }
    return rounded(quotient | (remainder != 0), a.exponent - b.exponent, sign);
}

/* Returns -1, 0 or 1, or `unordered` if either is a NaN. */
GENERIC int compare(double left, double right, int unordered) {
    uint64_t x = bits_of(left), y = bits_of(right);
    int64_t a = x & SIGN ? -absolute(x, DOUBLE) : x, b = y & SIGN ? -absolute(y, DOUBLE) : y;
    return is_nan(x, DOUBLE) || is_nan(y, DOUBLE) ? unordered : (a > b) - (a < b);
}

int __ledf2(double left, double right) { return compare(left, right, 1); }
__attribute__((alias("__ledf2"))) int __ltdf2(double left, double right);
__attribute__((alias("__ledf2"))) int __eqdf2(double left, double right);
__attribute__((alias("__ledf2"))) int __nedf2(double left, double right);

int __gedf2(double left, double right) { return compare(left, right, -1); }
__attribute__((alias("__gedf2"))) int __gtdf2(double left, double right);

int __unorddf2(double left, double right) { return compare(left, right, 2) == 2; }
