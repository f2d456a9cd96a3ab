// Conversions from TYPE. None changes fcsr's rounding mode, which all the lanes of a warp share.
//
// This library is compiled so that a cast from float to an integer saturates, and gives 0 for a NaN.

#include "overloads.h"

#define NAME(to, width, suffix) JOIN3(convert_, VECTOR(to, width), suffix)
#define BY_PARTS(n, a, na, b, nb, to, suffix)                                                  \
    BUILTIN VECTOR(to, n) NAME(to, n, suffix)(VECTOR(TYPE, n) x) {                             \
        return (VECTOR(to, n))(NAME(to, na, suffix)(x.a), NAME(to, nb, suffix)(x.b));          \
    }
#define CONVERSION(to, suffix, value)                                                          \
    BUILTIN to NAME(to, , suffix)(TYPE x) { return value; }                                    \
    EACH_SPLIT(BY_PARTS, to, suffix)

#if IS_FLOAT(TYPE)
#define ROUNDED(direction) __builtin_elementwise_##direction(x)
#define SATURATED(to, value) value
#else
#define ROUNDED(direction) x
#define LOWEST(to) (TYPE)(LEAST(to) > LEAST(TYPE) ? LEAST(to) : LEAST(TYPE))
#define HIGHEST(to) (TYPE)(GREATEST(to) < GREATEST(TYPE) ? GREATEST(to) : GREATEST(TYPE))
#define SATURATED(to, value) (value < LOWEST(to) ? LOWEST(to) : value > HIGHEST(to) ? HIGHEST(to) : value)
#endif

#define TO_INTEGER_BY(to, suffix, value)                                                       \
    CONVERSION(to, suffix, value)                                                              \
    CONVERSION(to, _sat##suffix, SATURATED(to, value))
#define TO_INTEGER(to)                                                                         \
    TO_INTEGER_BY(to, , x)                                                                     \
    TO_INTEGER_BY(to, _rtz, x)                                                                 \
    TO_INTEGER_BY(to, _rte, ROUNDED(roundeven))                                                \
    TO_INTEGER_BY(to, _rtp, ROUNDED(ceil))                                                     \
    TO_INTEGER_BY(to, _rtn, ROUNDED(floor))

TO_INTEGER(char)
TO_INTEGER(uchar)
TO_INTEGER(short)
TO_INTEGER(ushort)
TO_INTEGER(int)
TO_INTEGER(uint)
TO_INTEGER(long)
TO_INTEGER(ulong)

// Rounds to nearest, then steps to the neighbour if that went the wrong way.
static float directed(TYPE x, bool upward) {
    float nearest = x;
#if IS_FLOAT(TYPE) || BITS(TYPE) <= 16
    return nearest;
#else
    // The greatest integer itself rounds up, to a float that would come back saturated.
    bool is_above = (TYPE)nearest > x || nearest == (float)GREATEST(TYPE);
    bool is_below = (TYPE)nearest < x;
    int step = upward ? is_below : -is_above;
    return as_float(as_int(nearest) + (x < 0 ? -step : step));
#endif
}

CONVERSION(float, , x)
CONVERSION(float, _rte, x)
CONVERSION(float, _rtz, directed(x, x < 0))
CONVERSION(float, _rtp, directed(x, true))
CONVERSION(float, _rtn, directed(x, false))
