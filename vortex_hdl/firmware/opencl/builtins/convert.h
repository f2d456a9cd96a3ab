// What the conversions from TYPE share. None changes fcsr's rounding mode, which all the lanes of a warp
// share.
//
// This library is compiled so that a cast from floating point to an integer saturates, and gives 0 for a NaN.

#pragma once

#include "overloads.h"

#define NAME(to, width, suffix) JOIN3(convert_, VECTOR(to, width), suffix)
#define BY_PARTS(n, a, na, b, nb, to, suffix)                                                  \
    BUILTIN VECTOR(to, n) NAME(to, n, suffix)(VECTOR(TYPE, n) x) {                             \
        return (VECTOR(to, n))(NAME(to, na, suffix)(x.a), NAME(to, nb, suffix)(x.b));          \
    }
#define CONVERSION(to, suffix, value)                                                          \
    BUILTIN to NAME(to, , suffix)(TYPE x) { return value; }                                    \
    EACH_SPLIT(BY_PARTS, to, suffix)

#define IS_INTEGER(type) ((type)0.5f == 0)
#define ROUNDS(to) (BITS(TYPE) > (IS_INTEGER(TYPE) ? LIMIT(to, MANT_DIG) : BITS(to)))

// Rounds to nearest, then steps to the neighbour if that went the wrong way. The two are compared in
// `common`.
// The greatest integer itself rounds up, to a number that would come back saturated.
#define TO_FLOATING_POINT(to, common)                                                          \
    static to directed_##to(TYPE x, bool upward) {                                             \
        to nearest = x;                                                                        \
        if (!ROUNDS(to)) return nearest;                                                       \
        bool is_above = (common)nearest > (common)x, is_below = (common)nearest < (common)x;   \
        if (IS_INTEGER(common)) is_above |= nearest == (to)GREATEST(common);                   \
        int step = upward ? is_below : -is_above;                                              \
        return JOIN(as_, to)((SIGNED(to))(__builtin_astype(nearest, SIGNED(to)) + (x < 0 ? -step : step))); \
    }                                                                                          \
    CONVERSION(to, , x)                                                                        \
    CONVERSION(to, _rte, x)                                                                    \
    CONVERSION(to, _rtz, directed_##to(x, x < 0))                                              \
    CONVERSION(to, _rtp, directed_##to(x, true))                                               \
    CONVERSION(to, _rtn, directed_##to(x, false))
