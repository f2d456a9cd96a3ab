/* The conversions that the FPU lacks, under the names that clang calls. */
#include "wide.h"

struct format {
    int exponent_bits, fraction_bits;
};

#define HALF ((struct format){5, 10})
#define SINGLE ((struct format){8, 23})

INLINE int bias(struct format format) { return (1 << (format.exponent_bits - 1)) - 1; }
INLINE uint32_t infinity_bits(struct format format) { return (2 * bias(format) + 1) << format.fraction_bits; }

/* The bits of x in a format of at most 32. A number far too small for it need not be normalised. */
INLINE uint32_t narrowed(wide x, bool is_nan, struct format format) {
    int field = at_most(x.exponent + bias(format) - 1, 2 * bias(format));
    uint32_t significand = high_word(x.significand) >> 1 | ((x.significand << 31) != 0);
    int dropped = 30 - format.fraction_bits + at_least(-field, 0);
    significand = CHOOSE(dropped < 32, significand, 0);
    uint32_t kept = significand >> dropped % 32, rest = significand << -dropped % 32u;
    /* The leading bit adds one to the exponent field, and so does a carry out of the rounding. */
    uint32_t size = (at_least(field, 0) << format.fraction_bits) + kept + ((rest | (kept & 1)) > TOP_BIT);
    size = CHOOSE(size < infinity_bits(format), size, infinity_bits(format));
    uint32_t sign = x.sign >> (31 - format.exponent_bits - format.fraction_bits);
    return CHOOSE(is_nan, infinity_bits(format) | 1 << (format.fraction_bits - 1), opaque(sign | size));
}

INLINE _Float16 half_of(uint16_t bits) { return __builtin_bit_cast(_Float16, bits); }

/* Takes a zero or a subnormal for a number just as small. */
INLINE wide from_single(float value) {
    uint32_t bits = single_bits(value);
    return (wide){join(bits << 8 | TOP_BIT, 0), (bits << 1 >> 24) - bias(SINGLE), bits & TOP_BIT};
}

float __truncdfsf2(double value) { return single_of(narrowed(from_normal(value), is_nan(value), SINGLE)); }
_Float16 __truncdfhf2(double value) { return half_of(narrowed(from_normal(value), is_nan(value), HALF)); }

/* Every operation on halves ends here. Adding a power of two whose last bit is worth the half's lets the FPU
   do the rounding. */
_Float16 __truncsfhf2(float value) {
    float size = __builtin_fminf(__builtin_fabsf(value), 0x1p16f), least = 0x1p-14f;
    uint32_t power = single_bits(__builtin_fmaxf(size, least)) >> 23 << 23, shifter = power + (13 << 23);
    uint32_t bits = single_bits(size + single_of(shifter)) - shifter + ((power - single_bits(least)) >> 13);
    return half_of(bits | (value != value) << 9 | single_bits(value) >> 31 << 15);
}

float __extendhfsf2(_Float16 value) {
    uint32_t bits = __builtin_bit_cast(uint16_t, value), size = bits << 17 >> 4;
    /* The product adds the difference of the biases, and normalises a subnormal. */
    uint32_t finite = single_bits(single_of(size) * 0x1p112f);
    return single_of(finite | CHOOSE(size >= 31 << 23, infinity_bits(SINGLE), 0) | bits >> 15 << 31);
}

double __extendsfdf2(float value) {
    uint32_t size = single_bits(value) & ~TOP_BIT, field = size >> 23;
    int change = CHOOSE(field == 0xff, 0x7ff - 0xff, EXPONENT_BIAS - bias(SINGLE));
    /* A subnormal is its bits, as an integer, times 2^-149. */
    change = CHOOSE(size, CHOOSE(field, change, change - 149), 0);
    size = CHOOSE(field, size, single_bits((int32_t)(size & 0x7fffff)));
    uint32_t top = (single_bits(value) & TOP_BIT) + ((uint32_t)change << 20);
    return double_of(join(top + (size >> 3), size << 29));
}

INLINE double from_word(uint32_t size, uint32_t sign) {
    int shift = leading_zeros(size);
    uint32_t top = CHOOSE(size, sign + ((EXPONENT_BIAS + 30 - shift) << 20), 0);
    return double_of(join(top + (size << shift >> 11), size << shift << 21));
}

double __floatunsidf(uint32_t value) { return from_word(value, 0); }
double __floatsidf(int32_t value) { return from_word(value < 0 ? -(uint32_t)value : value, value & TOP_BIT); }

INLINE wide from_unsigned(uint64_t value) { return normalized(value, 63, 0); }

INLINE wide from_signed(int64_t value) {
    return normalized(CHOOSE(value < 0, -(uint64_t)value, value), 63, high_word(value) & TOP_BIT);
}

double __floatdidf(int64_t value) { return rounded(from_signed(value)); }
double __floatundidf(uint64_t value) { return rounded(from_unsigned(value)); }
float __floatdisf(int64_t value) { return single_of(narrowed(from_signed(value), false, SINGLE)); }
float __floatundisf(uint64_t value) { return single_of(narrowed(from_unsigned(value), false, SINGLE)); }

/* Truncates. As in the FPU, a number beyond the range gives the nearer end, and a NaN the upper end. */
#define TO_INTEGER(type, bits, x, is_nan, most_negative, most_positive)                                      \
    wide number = x;                                                                                         \
    bool negative = !!number.sign & !(is_nan);                                                               \
    type limit = negative ? most_negative : most_positive;                                                   \
    type size = (type)(number.significand >> (64 - bits)) >> (~number.exponent & (bits - 1));                \
    size = CHOOSE(number.exponent < 0, 0, CHOOSE((number.exponent < bits) & (size < limit), size, limit));   \
    return CHOOSE(negative, -size, size)

int32_t __fixdfsi(double x) { TO_INTEGER(uint32_t, 32, from_normal(x), is_nan(x), TOP_BIT, INT32_MAX); }
uint32_t __fixunsdfsi(double x) { TO_INTEGER(uint32_t, 32, from_normal(x), is_nan(x), 0, UINT32_MAX); }
int64_t __fixdfdi(double x) { TO_INTEGER(uint64_t, 64, from_normal(x), is_nan(x), SIGN_BIT, INT64_MAX); }
uint64_t __fixunsdfdi(double x) { TO_INTEGER(uint64_t, 64, from_normal(x), is_nan(x), 0, UINT64_MAX); }
int64_t __fixsfdi(float x) { TO_INTEGER(uint64_t, 64, from_single(x), x != x, SIGN_BIT, INT64_MAX); }
uint64_t __fixunssfdi(float x) { TO_INTEGER(uint64_t, 64, from_single(x), x != x, 0, UINT64_MAX); }
