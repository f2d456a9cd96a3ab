// The integer functions of TYPE.

#include "overloads.h"

#define T TYPE
#define U UNSIGNED(TYPE)

// Holds any product of two values plus a third.
#if IS_SIGNED(T)
typedef _BitInt(2 * BITS(T)) wide;
#else
typedef unsigned _BitInt(2 * BITS(T)) wide;
#endif

static T saturated(wide x) {
    return x > (wide)GREATEST(T) ? GREATEST(T) : x < (wide)LEAST(T) ? LEAST(T) : (T)x;
}

FUNCTION_1(U, abs, T, x < 0 ? -(U)x : (U)x)
FUNCTION_2(U, abs_diff, T, T, x < y ? (U)y - (U)x : (U)x - (U)y)
FUNCTION_2(T, add_sat, T, T, __builtin_elementwise_add_sat(x, y))
FUNCTION_2(T, sub_sat, T, T, __builtin_elementwise_sub_sat(x, y))
FUNCTION_2(T, hadd, T, T, (x & y) + ((x ^ y) >> 1))
FUNCTION_2(T, rhadd, T, T, (x | y) - ((x ^ y) >> 1))

FUNCTION_2(T, min, T, T, x < y ? x : y)
FUNCTION_2(T, max, T, T, x < y ? y : x)
FUNCTION_3(clamp, T, min(max(x, y), z))
EACH_VECTOR(SCALAR_Y, min, T, T)
EACH_VECTOR(SCALAR_Y, max, T, T)
EACH_VECTOR(SCALAR_Y_Z, clamp, T)

FUNCTION_1(T, clz, T, __builtin_clzg((U)x, BITS(T)))
FUNCTION_1(T, ctz, T, __builtin_ctzg((U)x, BITS(T)))
FUNCTION_1(T, popcount, T, __builtin_popcountg((U)x))
FUNCTION_2(T, rotate, T, T, JOIN(__builtin_rotateleft, BITS(T))(x, y))

FUNCTION_2(T, mul_hi, T, T, (wide)x * (wide)y >> BITS(T))
FUNCTION_3(mad_hi, T, (U)mul_hi(x, y) + (U)z)
FUNCTION_3(mad_sat, T, saturated((wide)x * (wide)y + (wide)z))

#if BITS(T) == 32
// The multiplier takes 32 bits as quickly as 24.
FUNCTION_2(T, mul24, T, T, (U)x * (U)y)
FUNCTION_3(mad24, T, (U)x * (U)y + (U)z)
#endif

#if BITS(T) < 64
#define TWICE_char short
#define TWICE_uchar ushort
#define TWICE_short int
#define TWICE_ushort uint
#define TWICE_int long
#define TWICE_uint ulong
#define TWICE JOIN(TWICE_, T)
FUNCTION_2(TWICE, upsample, T, U, (UNSIGNED(TWICE))x << BITS(T) | y)
#endif
