/* Writing one padded field to a sink. */
#pragma once
#include "format.h"

static inline void put(struct sink *sink, char byte) {
    sink->put(sink, byte);
    sink->length++;
}

__attribute__((noinline, unused)) static void repeat(struct sink *sink, char byte, int count) {
    for (; count > 0; count--)
        put(sink, byte);
}

/* Writes what precedes a body of `length` bytes: spaces, a sign or base, and zeros if the field takes those.
   Returns the number of spaces that must follow the body. */
__attribute__((noinline, unused)) static int
open_field(struct sink *sink, const struct conversion *conversion, const char *prefix, int length,
           bool zeros) {
    int padding = conversion->width - length;
    for (const char *byte = prefix; *byte; byte++)
        padding--;
    if (!conversion->left && !zeros)
        repeat(sink, ' ', padding);
    for (; *prefix; prefix++)
        put(sink, *prefix);
    if (!conversion->left && zeros)
        repeat(sink, '0', padding);
    return conversion->left ? padding : 0;
}

static inline bool is_upper(char letter) { return letter < 'a'; }

static inline char digit_of(unsigned value, bool upper) {
    return value < 10 ? '0' + value : (upper ? 'A' : 'a') + value - 10;
}
