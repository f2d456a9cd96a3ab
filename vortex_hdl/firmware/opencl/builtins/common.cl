// The common functions of TYPE.

#include "overloads.h"

#define T TYPE
#define W WORK(TYPE)

static W clamped(W x, W low, W high) {
    return __builtin_elementwise_minnum(__builtin_elementwise_maxnum(x, low), high);
}

static W hermite(W t) { return t * t * (3 - 2 * t); }

FUNCTION_2(T, min, T, T, __builtin_elementwise_minnum(x, y))
FUNCTION_2(T, max, T, T, __builtin_elementwise_maxnum(x, y))
FUNCTION_3(clamp, T, clamped(x, y, z))
FUNCTION_1(T, degrees, T, x * (W)57.295779513082320877)
FUNCTION_1(T, radians, T, x * (W)0.017453292519943295769)
FUNCTION_3(mix, T, x + ((W)y - x) * z)
FUNCTION_2(T, step, T, T, !(y < x))
FUNCTION_3(smoothstep, T, hermite(clamped(((W)z - x) / ((W)y - x), 0, 1)))
FUNCTION_1(T, sign, T, x != x ? 0 : __builtin_elementwise_copysign((T)(x != 0), x))

EACH_VECTOR(SCALAR_Y, min, T, T)
EACH_VECTOR(SCALAR_Y, max, T, T)
EACH_VECTOR(SCALAR_Y_Z, clamp, T)

#define WITH_SCALARS(V)                                                                        \
    BUILTIN V mix(V x, V y, T a) { return mix(x, y, (V)a); }                                   \
    BUILTIN V step(T edge, V x) { return step((V)edge, x); }                                   \
    BUILTIN V smoothstep(T start, T end, V x) { return smoothstep((V)start, (V)end, x); }
#define AT_WIDTH(n, ...) WITH_SCALARS(VECTOR(T, n))
EACH_VECTOR(AT_WIDTH)
