/* printf's formatting, apart from where the text goes and where the values come from. */
#pragma once
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

/* Where text goes. Embed it first in a larger struct to give `put` more state. */
struct sink {
    void (*put)(struct sink *sink, char byte);
    int length;
};

/* What stands between % and a conversion's letter, and that letter. */
struct conversion {
    bool left, zeros, alternate;
    /* What precedes a number that is not negative: '+', ' ' or 0. */
    char sign;
    char letter;
    int width;
    /* Negative if there is none. */
    int precision;
};

/* Formats as vprintf does, and returns the sink's length. */
int __vx_format(struct sink *sink, const char *format, va_list arguments);

/* The steps of __vx_format, for formats with other arguments. The first reads flags, width and precision from
   just after a %, and returns what follows them. `arguments` supplies each *, and may be null. */
const char *__vx_parse_conversion(struct conversion *conversion, const char *format, va_list *arguments);
/* For d and i, `value` is sign-extended. The other letters are u, o, x, X, b and B. */
void __vx_format_integer(struct sink *sink, const struct conversion *conversion, uint64_t value);
/* For f, e, g and a, in either case. The digits are exact, and round to nearest even. */
void __vx_format_double(struct sink *sink, const struct conversion *conversion, double value);
/* For c and s, with the character or the address. Wide characters, as of %lc and %ls, become UTF-8. */
void __vx_format_characters(struct sink *sink, const struct conversion *conversion, uintptr_t value,
                            bool wide);
