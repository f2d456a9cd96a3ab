/* OpenCL's and CUDA's printf, which differs from C's in its vectors and its 64-bit `long`. */
#include <VX_config.h>

#include "../../support/format.h"

/* One element of an argument. The compiler sign-extends integers, and widens floats. */
union value {
    uint64_t integer;
    double real;
};

/* It is called through a pointer, where the measure of a kernel's stack does not look, and needs none. */
static void put(struct sink *sink, char byte) { *(volatile char *)IO_COUT_ADDR = byte; }

static bool skip(const char **format, char letter) {
    bool found = **format == letter;
    *format += found;
    return found;
}

static int parse_elements(const char **format) {
    if (!skip(format, 'v'))
        return 1;
    int count = 0;
    for (; **format >= '0' && **format <= '9' && count <= 16; ++*format)
        count = count * 10 + (**format - '0');
    return count;
}

/* The width of an integer, in bits. */
static int parse_length(const char **format, int size_bits) {
    if (skip(format, 'h'))
        return skip(format, 'h') ? 8 : skip(format, 'l') ? 32 : 16;
    if (skip(format, 'l')) {
        skip(format, 'l');
        return 64;
    }
    if (skip(format, 'j'))
        return 64;
    return skip(format, 'z') || skip(format, 't') || **format == 'p' ? size_bits : 32;
}

/* Returns false if the letter names no conversion. */
static bool convert(struct sink *sink, struct conversion conversion, int bits, union value value) {
    uint64_t aligned = value.integer << (64 - bits);
    switch (conversion.letter) {
    case 'd': case 'i':
        __vx_format_integer(sink, &conversion, (int64_t)aligned >> (64 - bits));
        return true;
    case 'p':
        conversion.letter = 'x';
        conversion.alternate = true;
        /* fall through */
    case 'u': case 'o': case 'x': case 'X':
        __vx_format_integer(sink, &conversion, aligned >> (64 - bits));
        return true;
    case 'f': case 'F': case 'e': case 'E': case 'g': case 'G': case 'a': case 'A':
        __vx_format_double(sink, &conversion, value.real);
        return true;
    case 'c': case 's':
        __vx_format_characters(sink, &conversion, value.integer, bits == 64);
        return true;
    }
    return false;
}

/* Returns 0, or -1 at a conversion that is malformed or lacks its values. */
int __vx_opencl_printf(const char *format, const union value *values, int count, int size_bits) {
    struct sink sink = {put};
    for (; *format; format++) {
        if (*format != '%' || *++format == '%') {
            put(&sink, *format);
            continue;
        }
        struct conversion conversion;
        /* The values that a `*` may take. On RISC-V a va_list is the address of the next. */
        int stars[] = {count > 0 ? values[0].integer : 0, count > 1 ? values[1].integer : 0};
        va_list next_star = stars;
        format = __vx_parse_conversion(&conversion, format, &next_star);
        values += (int *)next_star - stars, count -= (int *)next_star - stars;
        int elements = parse_elements(&format), bits = parse_length(&format, size_bits);
        conversion.letter = *format;
        if (elements < 1 || (count -= elements) < 0)
            return -1;
        for (int index = 0; index < elements; index++) {
            if (index)
                put(&sink, ',');
            if (!convert(&sink, conversion, bits, *values++))
                return -1;
        }
    }
    return 0;
}
