/* The conversions that the FPU lacks, under the names that clang calls. */
#include "binary_float.h"

GENERIC uint64_t resize(uint64_t bits, struct format from, struct format to) {
    if (is_nan(bits, from))
        return quiet_nan(to);
    if (is_zero(bits, from) || is_infinite(bits, from))
        return sign_bit(is_negative(bits, from), to) | (is_zero(bits, from) ? 0 : infinity(to));
    return pack(unpack(bits, from), to);
}

GENERIC uint64_t from_unsigned(uint64_t value, struct format format) {
    return pack((struct unpacked){value, LEADING_BIT, false}, format);
}

GENERIC uint64_t from_signed(int64_t value, struct format format) {
    return pack((struct unpacked){value < 0 ? -(uint64_t)value : value, LEADING_BIT, value < 0}, format);
}

/* Truncates. As in the FPU, a number beyond the range gives the nearer end, and a NaN the upper end. */
GENERIC uint64_t to_integer(uint64_t bits, struct format format, uint64_t most_negative,
                            uint64_t most_positive) {
    bool negative = is_negative(bits, format) && !is_nan(bits, format);
    uint64_t size = negative ? most_negative : most_positive;
    int exponent = (absolute(bits, format) >> format.fraction_bits) - bias(format);
    if (exponent < 0)
        return 0;
    if (exponent < 64) {
        uint64_t whole = (bits << (63 - format.fraction_bits) | 1ull << 63) >> (63 - exponent);
        size = whole < size ? whole : size;
    }
    return negative ? -size : size;
}

GENERIC uint32_t single_bits(float value) { return __builtin_bit_cast(uint32_t, value); }
GENERIC float single_of(uint32_t bits) { return __builtin_bit_cast(float, bits); }
GENERIC uint16_t half_bits(_Float16 value) { return __builtin_bit_cast(uint16_t, value); }
GENERIC _Float16 half_of(uint16_t bits) { return __builtin_bit_cast(_Float16, bits); }

double __extendsfdf2(float value) { return double_of(resize(single_bits(value), SINGLE, DOUBLE)); }
float __truncdfsf2(double value) { return single_of(resize(bits_of(value), DOUBLE, SINGLE)); }
float __extendhfsf2(_Float16 value) { return single_of(resize(half_bits(value), HALF, SINGLE)); }
_Float16 __truncsfhf2(float value) { return half_of(resize(single_bits(value), SINGLE, HALF)); }
_Float16 __truncdfhf2(double value) { return half_of(resize(bits_of(value), DOUBLE, HALF)); }

double __floatsidf(int32_t value) { return double_of(from_signed(value, DOUBLE)); }
double __floatdidf(int64_t value) { return double_of(from_signed(value, DOUBLE)); }
double __floatunsidf(uint32_t value) { return double_of(from_unsigned(value, DOUBLE)); }
double __floatundidf(uint64_t value) { return double_of(from_unsigned(value, DOUBLE)); }
float __floatdisf(int64_t value) { return single_of(from_signed(value, SINGLE)); }
float __floatundisf(uint64_t value) { return single_of(from_unsigned(value, SINGLE)); }

int32_t __fixdfsi(double value) { return to_integer(bits_of(value), DOUBLE, 1ull << 31, INT32_MAX); }
int64_t __fixdfdi(double value) { return to_integer(bits_of(value), DOUBLE, 1ull << 63, INT64_MAX); }
uint32_t __fixunsdfsi(double value) { return to_integer(bits_of(value), DOUBLE, 0, UINT32_MAX); }
uint64_t __fixunsdfdi(double value) { return to_integer(bits_of(value), DOUBLE, 0, UINT64_MAX); }
int64_t __fixsfdi(float value) { return to_integer(single_bits(value), SINGLE, 1ull << 63, INT64_MAX); }
uint64_t __fixunssfdi(float value) { return to_integer(single_bits(value), SINGLE, 0, UINT64_MAX); }
