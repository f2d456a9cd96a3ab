/* Formats, integers and text. */
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include "field.h"

static void format_bytes(struct sink *sink, const struct conversion *conversion, const char *text,
                         int length) {
    int trailing = open_field(sink, conversion, "", length, false);
    for (int index = 0; index < length; index++)
        put(sink, text[index]);
    repeat(sink, ' ', trailing);
}

/* Writes a character as UTF-8 unless `sink` is null, and returns how many bytes that takes. */
__attribute__((noinline)) static int encode(struct sink *sink, uint32_t code) {
    if (code > 0x10ffff || code >> 11 == 0xd800 >> 11)
        code = 0xfffd;
    int trail = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    if (sink) {
        put(sink, (trail ? 0xf80 >> trail : 0) | code >> 6 * trail);
        for (int left = trail; left--;)
            put(sink, 0x80 | (code >> 6 * left & 0x3f));
    }
    return trail + 1;
}

void __vx_format_characters(struct sink *sink, const struct conversion *conversion, uintptr_t value,
                            bool wide) {
    bool one = conversion->letter == 'c';
    if (!wide || !(one || value)) {
        const char *text = one ? &(char){value} : value ? (const char *)value : "(null)";
        return format_bytes(sink, conversion, text, one ? 1 : strnlen(text, conversion->precision));
    }
    const uint32_t *text = one ? &(uint32_t){value} : (const uint32_t *)value;
    /* The precision counts bytes, and no character is cut short. */
    unsigned limit = conversion->precision, length = one ? encode(NULL, value) : 0;
    int count = one;
    while (!one && length < limit && text[count] && length + encode(NULL, text[count]) <= limit)
        length += encode(NULL, text[count++]);
    int trailing = open_field(sink, conversion, "", length, false);
    for (int index = 0; index < count; index++)
        encode(sink, text[index]);
    repeat(sink, ' ', trailing);
}

void __vx_format_integer(struct sink *sink, const struct conversion *conversion, uint64_t value) {
    char letter = conversion->letter, lower = letter | 0x20;
    unsigned base = lower == 'x' ? 16 : lower == 'o' ? 8 : lower == 'b' ? 2 : 10;
    char prefix[3] = {0};
    if (letter == 'd' || letter == 'i') {
        prefix[0] = (int64_t)value < 0 ? '-' : conversion->sign;
        value = (int64_t)value < 0 ? -value : value;
    } else if (conversion->alternate && value && (base == 16 || base == 2)) {
        prefix[0] = '0';
        prefix[1] = letter;
    }

    char digits[64];
    int count = 0;
    for (; value >> 32; value /= base)
        digits[count++] = value % base;
    for (uint32_t low = value; low; low /= base)
        digits[count++] = low % base;

    int length = conversion->precision < 0 ? 1 : conversion->precision;
    if (length <= count)
        length = count + (conversion->alternate && base == 8);
    bool zeros = conversion->zeros && conversion->precision < 0;
    int trailing = open_field(sink, conversion, prefix, length, zeros);
    repeat(sink, '0', length - count);
    while (count)
        put(sink, digit_of(digits[--count], is_upper(letter)));
    repeat(sink, ' ', trailing);
}

static int parse_number(const char **format, va_list *arguments) {
    if (**format == '*' && arguments) {
        ++*format;
        return va_arg(*arguments, int);
    }
    unsigned number = 0;
    for (; **format >= '0' && **format <= '9'; ++*format)
        number = number * 10 + (**format - '0');
    return number;
}

const char *__vx_parse_conversion(struct conversion *conversion, const char *format, va_list *arguments) {
    *conversion = (struct conversion){.precision = -1};
    for (;; format++) {
        if (*format == '-')
            conversion->left = true;
        else if (*format == '0')
            conversion->zeros = true;
        else if (*format == '#')
            conversion->alternate = true;
        else if (*format == '+' || *format == ' ')
            conversion->sign = conversion->sign == '+' ? '+' : *format;
        else
            break;
    }
    conversion->width = parse_number(&format, arguments);
    if (conversion->width < 0) {
        conversion->left = true;
        conversion->width = -(unsigned)conversion->width;
    }
    if (*format == '.') {
        format++;
        conversion->precision = parse_number(&format, arguments);
    }
    return format;
}

/* Reads a length modifier, and returns the width in bits of the integer that it names. */
static int parse_length(const char **format) {
    char first = **format;
    if (first != 'h' && first != 'l' && first != 'j' && first != 'z' && first != 't' && first != 'L')
        return 32;
    bool doubled = *++*format == first;
    *format += doubled;
    return first == 'h' ? (doubled ? 8 : 16) : doubled || first == 'j' ? 64 : 32;
}

static uint64_t integer_argument(va_list *arguments, int bits, bool is_signed) {
    if (bits == 64)
        return va_arg(*arguments, uint64_t);
    uint32_t aligned = va_arg(*arguments, uint32_t) << (32 - bits);
    return is_signed ? (uint64_t)((int32_t)aligned >> (32 - bits)) : aligned >> (32 - bits);
}

/* Returns false if the letter names no conversion. */
static bool convert(struct sink *sink, struct conversion *conversion, int bits, bool wide,
                    va_list *arguments) {
    char letter = conversion->letter;
    bool is_signed = letter == 'd' || letter == 'i';
    switch (letter) {
    case 'd': case 'i': case 'u': case 'o': case 'x': case 'X': case 'b': case 'B':
        __vx_format_integer(sink, conversion, integer_argument(arguments, bits, is_signed));
        return true;
    case 'f': case 'F': case 'e': case 'E': case 'g': case 'G': case 'a': case 'A':
        __vx_format_double(sink, conversion, va_arg(*arguments, double));
        return true;
    case 'p':
        conversion->letter = 'x';
        conversion->alternate = true;
        __vx_format_integer(sink, conversion, (uintptr_t)va_arg(*arguments, void *));
        return true;
    case 'c': case 's':
        __vx_format_characters(sink, conversion, va_arg(*arguments, uintptr_t), wide);
        return true;
    case 'n':
        memcpy(va_arg(*arguments, void *), &(int64_t){sink->length}, bits / 8);
        return true;
    case '%':
        put(sink, '%');
        return true;
    }
    return false;
}

int __vx_format(struct sink *sink, const char *format, va_list given) {
    va_list arguments;
    va_copy(arguments, given);
    for (; *format; format++) {
        if (*format == '%') {
            struct conversion conversion;
            const char *letter = __vx_parse_conversion(&conversion, format + 1, &arguments);
            int bits = parse_length(&letter);
            conversion.letter = *letter;
            if (convert(sink, &conversion, bits, letter[-1] == 'l', &arguments)) {
                format = letter;
                continue;
            }
        }
        put(sink, *format);
    }
    va_end(arguments);
    return sink->length;
}

struct buffer {
    struct sink sink;
    char *bytes;
    size_t size;
};

static void put_in_buffer(struct sink *sink, char byte) {
    struct buffer *buffer = (struct buffer *)sink;
    if ((size_t)sink->length < buffer->size)
        buffer->bytes[sink->length] = byte;
}

__attribute__((weak)) int vsnprintf(char *bytes, size_t size, const char *format, va_list arguments) {
    struct buffer buffer = {{put_in_buffer, 0}, bytes, size};
    size_t length = __vx_format(&buffer.sink, format, arguments);
    if (size)
        bytes[length < size ? length : size - 1] = 0;
    return length;
}

__attribute__((weak)) int vsprintf(char *bytes, const char *format, va_list arguments) {
    return vsnprintf(bytes, SIZE_MAX, format, arguments);
}

__attribute__((weak)) int snprintf(char *bytes, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(bytes, size, format, arguments);
    va_end(arguments);
    return length;
}

__attribute__((weak)) int sprintf(char *bytes, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsprintf(bytes, format, arguments);
    va_end(arguments);
    return length;
}
