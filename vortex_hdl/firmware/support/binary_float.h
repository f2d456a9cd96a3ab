/* IEEE 754 numbers of any width, taken apart and put together with integers. Rounding is to nearest even, no
   flag is raised, and every NaN that is made is the canonical one, as in the FPU. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* Inlined, so that the format is a constant. */
#define GENERIC static inline __attribute__((always_inline, unused))

struct format {
    int exponent_bits, fraction_bits;
};

#define HALF ((struct format){5, 10})
#define SINGLE ((struct format){8, 23})
#define DOUBLE ((struct format){11, 52})

/* Leaves a bit above for a carry, and ten below a double's last for rounding. */
#define LEADING_BIT 62

/* The number significand * 2^(exponent - LEADING_BIT). Bit 0 stands for all lower bits too. */
struct unpacked {
    uint64_t significand;
    int exponent;
    bool negative;
};

GENERIC uint64_t bits_of(double value) { return __builtin_bit_cast(uint64_t, value); }
GENERIC double double_of(uint64_t bits) { return __builtin_bit_cast(double, bits); }

GENERIC int bias(struct format format) { return (1 << (format.exponent_bits - 1)) - 1; }

GENERIC uint64_t sign_bit(bool negative, struct format format) {
    return (uint64_t)negative << (format.exponent_bits + format.fraction_bits);
}

GENERIC uint64_t infinity(struct format format) {
    return ((1ull << format.exponent_bits) - 1) << format.fraction_bits;
}

GENERIC uint64_t quiet_nan(struct format format) {
    return infinity(format) | 1ull << (format.fraction_bits - 1);
}

GENERIC uint64_t absolute(uint64_t bits, struct format format) { return bits & (sign_bit(true, format) - 1); }
GENERIC bool is_negative(uint64_t bits, struct format format) { return bits & sign_bit(true, format); }
GENERIC bool is_zero(uint64_t bits, struct format format) { return !absolute(bits, format); }
GENERIC bool is_nan(uint64_t bits, struct format format) { return absolute(bits, format) > infinity(format); }

GENERIC bool is_infinite(uint64_t bits, struct format format) {
    return absolute(bits, format) == infinity(format);
}

/* Shifts right, and keeps in bit 0 whether anything was lost. */
GENERIC uint64_t shift_sticky(uint64_t value, int count) {
    if (count > 63)
        return value != 0;
    uint64_t kept = value >> count;
    return kept | (kept << count != value);
}

/* Brings the highest set bit to LEADING_BIT. The significand must not be zero. */
GENERIC struct unpacked normalize(struct unpacked value) {
    if (value.significand >> 63) {
        value.significand = shift_sticky(value.significand, 1);
        value.exponent++;
    } else if (!(value.significand >> LEADING_BIT)) {
        int shift = __builtin_clzll(value.significand) - 1;
        value.significand <<= shift;
        value.exponent -= shift;
    }
    return value;
}

/* For a finite number that is not zero. */
GENERIC struct unpacked unpack(uint64_t bits, struct format format) {
    int field = absolute(bits, format) >> format.fraction_bits;
    uint64_t fraction = bits << (64 - format.fraction_bits) >> (64 - LEADING_BIT);
    if (!field)
        return normalize((struct unpacked){fraction, 1 - bias(format), is_negative(bits, format)});
    return (struct unpacked){fraction | 1ull << LEADING_BIT, field - bias(format), is_negative(bits, format)};
}

GENERIC uint64_t pack(struct unpacked value, struct format format) {
    uint64_t sign = sign_bit(value.negative, format);
    if (!value.significand)
        return sign;
    value = normalize(value);
    if (value.exponent > bias(format))
        return sign | infinity(format);
    int field = value.exponent + bias(format);
    if (field < 1) {
        value.significand = shift_sticky(value.significand, 1 - field);
        field = 1;
    }
    int dropped = LEADING_BIT - format.fraction_bits;
    uint64_t odd = value.significand >> dropped & 1;
    uint64_t rounded = (value.significand + (1ull << (dropped - 1)) - 1 + odd) >> dropped;
    /* The leading bit adds one to the exponent field, and so does a carry out of the rounding. */
    return sign | (((uint64_t)(field - 1) << format.fraction_bits) + rounded);
}
