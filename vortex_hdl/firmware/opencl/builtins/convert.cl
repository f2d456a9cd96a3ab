// Conversions from TYPE to the integers and to float.

#include "convert.h"

#if IS_FLOAT(TYPE)
#define ROUNDED(direction) __builtin_elementwise_##direction((WORK(TYPE))x)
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

TO_FLOATING_POINT(float, TYPE)
