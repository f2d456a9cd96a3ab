/* Floating-point conversions. A double is a whole number times a power of two, so its decimal expansion ends.
   This works out all of it with integers, and then rounds. */
#include "field.h"
#include "wide.h"

/* A double has at most 767 significant digits, and rounding up can give one more. */
#define DIGIT_LIMIT 768
/* Multiplication works on groups of four digits. */
#define GROUP_BASE 10000
#define FACTOR_LIMIT (UINT32_MAX / GROUP_BASE)

/* digits[i] has the weight 10^(lowest + i). */
struct decimal {
    int count, lowest;
    union {
        uint8_t digits[DIGIT_LIMIT];
        uint16_t groups[DIGIT_LIMIT / 4];
    };
};

/* groups = groups * factor + carry, both of which are at most FACTOR_LIMIT. Returns the new count. */
static int multiply_add(uint16_t *groups, int count, uint32_t factor, uint32_t carry) {
    for (int index = 0; index < count; index++, carry /= GROUP_BASE) {
        carry += groups[index] * factor;
        groups[index] = carry % GROUP_BASE;
    }
    for (; carry; carry /= GROUP_BASE)
        groups[count++] = carry % GROUP_BASE;
    return count;
}

static void expand(struct decimal *number, double real) {
    number->count = number->lowest = 0;
    if (is_zero(real))
        return;
    wide value = widened(real);
    int zeros = __builtin_ctzll(value.significand), power = value.exponent - 63 + zeros, count = 0;
    for (int shift = 36; shift >= 0; shift -= 18)
        count = multiply_add(number->groups, count, 1 << 18, value.significand >> zeros >> shift & 0x3FFFF);

    /* 2^-n is 5^n * 10^-n. */
    uint32_t prime = power < 0 ? 5 : 2;
    number->lowest = power < 0 ? power : 0;
    for (int left = power < 0 ? -power : power; left;) {
        uint32_t factor = 1;
        for (; left && factor * prime <= FACTOR_LIMIT; left--)
            factor *= prime;
        count = multiply_add(number->groups, count, factor, 0);
    }

    /* From the top down, the digits overwrite only groups that have been read. */
    number->count = 4 * count;
    while (count--)
        for (uint32_t group = number->groups[count], place = 0; place < 4; place++, group /= 10)
            number->digits[4 * count + place] = group % 10;
    while (!number->digits[number->count - 1])
        number->count--;
}

static int digit_at(const struct decimal *number, int weight) {
    unsigned index = weight - number->lowest;
    return index < (unsigned)number->count ? number->digits[index] : 0;
}

/* The weight of the first digit. */
static int top_weight(const struct decimal *number) {
    return number->count ? number->lowest + number->count - 1 : 0;
}

/* Rounds to a multiple of 10^weight, to even on a tie. */
static void round_to(struct decimal *number, int weight) {
    int dropped = weight - number->lowest;
    if (dropped <= 0)
        return;
    bool sticky = digit_at(number, weight) & 1;
    for (int index = 0; index < dropped - 1 && index < number->count; index++)
        sticky |= number->digits[index] != 0;
    bool up = digit_at(number, weight - 1) + sticky > 5;

    number->count = number->count > dropped ? number->count - dropped : 0;
    number->lowest = weight;
    for (int index = 0; index < number->count; index++) {
        int digit = number->digits[index + dropped] + up;
        up = digit == 10;
        number->digits[index] = up ? 0 : digit;
    }
    if (up)
        number->digits[number->count++] = 1;
}

/* Writes a letter, a sign and at least `width` digits, and returns their number. */
static int spell_exponent(char *text, char letter, int exponent, int width) {
    unsigned size = exponent < 0 ? -exponent : exponent;
    int digits = size >= 1000 ? 4 : size >= 100 ? 3 : size >= 10 ? 2 : width;
    text[0] = letter;
    text[1] = exponent < 0 ? '-' : '+';
    for (int index = digits + 1; index > 1; index--, size /= 10)
        text[index] = '0' + size % 10;
    return digits + 2;
}

static void format_decimal(struct sink *sink, const struct conversion *conversion, const char *sign,
                           double real) {
    struct decimal number;
    expand(&number, real);
    char style = conversion->letter | 0x20;
    int places = conversion->precision < 0 ? 6 : conversion->precision;
    bool trim = style == 'g' && !conversion->alternate;
    if (style == 'g' && places)
        places--;
    round_to(&number, (style == 'f' ? 0 : top_weight(&number)) - places);

    int first = top_weight(&number);
    if (style == 'g' && first >= -4 && first <= places) {
        style = 'f';
        places -= first;
    }
    /* The weight of the digit before the point. */
    int unit = style == 'f' ? 0 : first;
    first = first > unit ? first : unit;
    while (trim && places && !digit_at(&number, unit - places))
        places--;

    char exponent[6], letter = is_upper(conversion->letter) ? 'E' : 'e';
    int exponent_length = style == 'f' ? 0 : spell_exponent(exponent, letter, unit, 2);
    bool point = places || conversion->alternate;
    int length = first - unit + 1 + point + places + exponent_length;
    int trailing = open_field(sink, conversion, sign, length, conversion->zeros);
    for (int weight = first; weight >= unit - places; weight--) {
        put(sink, '0' + digit_at(&number, weight));
        if (weight == unit && point)
            put(sink, '.');
    }
    for (int index = 0; index < exponent_length; index++)
        put(sink, exponent[index]);
    repeat(sink, ' ', trailing);
}

static void format_hexadecimal(struct sink *sink, const struct conversion *conversion, char sign,
                               double real) {
    enum { ALL_PLACES = 13 };
    bool upper = is_upper(conversion->letter);
    wide value = is_zero(real) ? (wide){0} : widened(real);
    uint64_t digits = value.significand >> (63 - 4 * ALL_PLACES);
    int places = conversion->precision;
    if (places < 0)
        places = digits ? ALL_PLACES - __builtin_ctzll(digits) / 4 : 0;
    if (places < ALL_PLACES) {
        int dropped = 4 * (ALL_PLACES - places);
        digits += (1ull << (dropped - 1)) - 1 + (digits >> dropped & 1);
    }

    char prefix[] = {sign, '0', upper ? 'X' : 'x', 0}, exponent[6];
    int exponent_length = spell_exponent(exponent, upper ? 'P' : 'p', value.exponent, 1);
    bool point = places || conversion->alternate;
    int length = 1 + point + places + exponent_length;
    int trailing = open_field(sink, conversion, prefix + !sign, length, conversion->zeros);
    for (int place = 0; place <= places; place++, digits <<= 4) {
        put(sink, digit_of(digits >> 4 * ALL_PLACES & 15, upper));
        if (place == 0 && point)
            put(sink, '.');
    }
    for (int index = 0; index < exponent_length; index++)
        put(sink, exponent[index]);
    repeat(sink, ' ', trailing);
}

void __vx_format_double(struct sink *sink, const struct conversion *conversion, double value) {
    char sign[] = {sign_of(value) ? '-' : conversion->sign, 0};
    if (!is_finite(value)) {
        const char *name = is_nan(value) ? "nan" : "inf";
        int trailing = open_field(sink, conversion, sign, 3, false);
        for (; *name; name++)
            put(sink, is_upper(conversion->letter) ? *name - 0x20 : *name);
        repeat(sink, ' ', trailing);
    } else if ((conversion->letter | 0x20) == 'a') {
        format_hexadecimal(sink, conversion, sign[0], value);
    } else {
        format_decimal(sink, conversion, sign, value);
    }
}
