// The math functions of TYPE. Most are those of firmware/math.
//
// Its float functions are linked into this file and hidden there, and serve halves too. Its double functions
// are native code, which the last link finds.

#include "overloads.h"

#define T TYPE
#define W WORK(TYPE)

#if BITS(T) == 64
#define IN_C(name) __vx_##name
#define LGAMMA_R __vx_lgamma_r
#else
#define IN_C(name) name##f
#define LGAMMA_R lgammaf_r
#endif

// A short function is inlined, so that its constants leave the kernel's loops. A long one stays a call.
#define SHORT __attribute__((flatten))
#define LONG
#define FROM_C_1(length, name)                                                                 \
    __attribute__((const)) W IN_C(name)(W);                                                    \
    length FUNCTION_1(T, name, T, IN_C(name)(x))
#define FROM_C_2(length, name, Y, C_Y)                                                         \
    __attribute__((const)) W IN_C(name)(W, C_Y);                                               \
    length FUNCTION_2(T, name, T, Y, IN_C(name)(x, y))
#define SHORT_1(name) FROM_C_1(SHORT, name)
#define LONG_1(name) FROM_C_1(LONG, name)
#define SHORT_2(name) FROM_C_2(SHORT, name, T, W)
#define LONG_2(name) FROM_C_2(LONG, name, T, W)
#define WITH_INT(name) FROM_C_2(LONG, name, int, int)

SHORT_1(exp) SHORT_1(exp2) SHORT_1(exp10) LONG_1(expm1)
SHORT_1(log) SHORT_1(log2) SHORT_1(log10) LONG_1(log1p)
LONG_2(pow) LONG_2(powr) WITH_INT(pown) WITH_INT(rootn)
SHORT_1(sqrt) SHORT_1(rsqrt) LONG_1(cbrt) SHORT_2(hypot)
SHORT_1(sin) SHORT_1(cos) LONG_1(tan) LONG_1(sinpi) LONG_1(cospi) LONG_1(tanpi)
LONG_1(asin) LONG_1(acos) LONG_1(atan) LONG_2(atan2)
LONG_1(asinpi) LONG_1(acospi) LONG_1(atanpi) LONG_2(atan2pi)
LONG_1(sinh) SHORT_1(cosh) SHORT_1(tanh) LONG_1(asinh) LONG_1(acosh) LONG_1(atanh)
LONG_1(erf) LONG_1(erfc) LONG_1(tgamma) LONG_1(lgamma)
SHORT_1(floor) SHORT_1(ceil) SHORT_1(trunc) SHORT_1(round) SHORT_1(rint)
LONG_2(fmod) LONG_2(remainder) WITH_INT(ldexp) LONG_1(logb)
SHORT_2(fmin) SHORT_2(fmax) SHORT_2(fdim)

EACH_VECTOR(SCALAR_Y, fmin, T, T)
EACH_VECTOR(SCALAR_Y, fmax, T, T)
EACH_VECTOR(SCALAR_Y, ldexp, T, int)

#define U UNSIGNED(T)
#define AS(type, value) __builtin_astype((value), type)
#define QUIET_BIT ((U)1 << (LIMIT(T, MANT_DIG) - 2))

__attribute__((const)) int IN_C(ilogb)(W);
FUNCTION_1(int, ilogb, T, IN_C(ilogb)(x))
FUNCTION_1(T, fabs, T, __builtin_elementwise_abs(x))
FUNCTION_2(T, copysign, T, T, __builtin_elementwise_copysign(x, y))
FUNCTION_1(T, nan, U, AS(T, (U)(AS(U, (T)INFINITY) | QUIET_BIT | (x & (QUIET_BIT - 1)))))
FUNCTION_2(T, maxmag, T, T, fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y))
FUNCTION_2(T, minmag, T, T, fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y))

#if BITS(T) == 16
// The product is exact in a float. If the sum is not, its last bit is set, so that it cannot pass for a tie.
static half fused(float x, float y, float z) {
#pragma OPENCL FP_CONTRACT OFF
    float product = x * y, sum = product + z, taken = sum - product;
    float error = (product - (sum - taken)) + (z - taken);
    uint is_inexact = __builtin_fabsf(error) > 0, is_beyond = (as_uint(error) ^ as_uint(sum)) >> 31;
    return as_float((as_uint(sum) - (is_inexact & is_beyond)) | is_inexact);
}

static half next_half(half x, half toward) {
    if (x != x || toward != toward || x == toward) return x != x ? x : toward;
    if (x == 0) return copysign(AS(half, (ushort)1), toward);
    return AS(half, (ushort)(AS(ushort, x) + ((x < toward) == (x > 0) ? 1 : -1)));
}

FUNCTION_3(fma, T, fused(x, y, z))
FUNCTION_2(T, nextafter, T, T, next_half(x, y))
#else
FUNCTION_3(fma, T, __builtin_elementwise_fma(x, y, z))
LONG_2(nextafter)
#endif

// In software a product and a sum cost less than fma does.
#if BITS(T) == 64
FUNCTION_3(mad, T, x * y + z)
#else
FUNCTION_3(mad, T, __builtin_elementwise_fma((W)x, (W)y, (W)z))
#endif

#if BITS(T) == 32
// The full functions are short enough to serve as half_ and native_ ones too. Only powr has a cheaper form.
#define REDUCED_1(name, value)                                                                 \
    FUNCTION_1(float, half_##name, float, value) FUNCTION_1(float, native_##name, float, value)
#define REDUCED_2(name, value)                                                                 \
    FUNCTION_2(float, half_##name, float, float, value) FUNCTION_2(float, native_##name, float, float, value)
#define SAME(name) REDUCED_1(name, name(x))

SAME(exp) SAME(exp2) SAME(exp10) SAME(log) SAME(log2) SAME(log10)
SAME(sin) SAME(cos) SAME(tan) SAME(sqrt) SAME(rsqrt)
REDUCED_1(recip, 1 / x)
REDUCED_2(divide, x / y)
REDUCED_2(powr, exp2(y * log2(x)))
#endif

// Functions with a second result. The form for private memory does the work.
W IN_C(frexp)(W, private int *), IN_C(modf)(W, private W *), LGAMMA_R(W, private int *);
W IN_C(remquo)(W, W, private int *);
void IN_C(sincos)(W, private W *, private W *);

SHORT BUILTIN T frexp(T x, private int *exponent) { return IN_C(frexp)(x, exponent); }
BUILTIN T remquo(T x, T y, private int *quotient) { return IN_C(remquo)(x, y, quotient); }

SHORT BUILTIN T modf(T x, private T *whole) {
    W kept, fraction = IN_C(modf)(x, &kept);
    *whole = kept;
    return fraction;
}

BUILTIN T lgamma_r(T x, private int *sign) {
    T value = LGAMMA_R(x, sign);
    // Unlike C, OpenCL gives no sign at a pole.
    if (x <= 0 && x == floor(x)) *sign = 0;
    return value;
}

SHORT BUILTIN T sincos(T x, private T *cosine) {
    W first, second;
    IN_C(sincos)(x, &first, &second);
    *cosine = second;
    return first;
}

BUILTIN T fract(T x, private T *whole) {
    *whole = floor(x);
    if (__builtin_expect(x == 0 || !(fabs(x) < INFINITY), 0)) return x != x ? x : copysign((T)0, x);
    return fmin(x - *whole, (T)(1 - LIMIT(T, EPSILON) / 2));
}

// OPERANDS_1 and OPERANDS_2 spell out the operands before the pointer.
#define OPERANDS_1(prefix, suffix) prefix x suffix
#define OPERANDS_2(prefix, suffix) prefix x suffix, prefix y suffix
#define BY_PARTS_WITH_POINTER(n, a, na, b, nb, name, OPERANDS, S)                              \
    BUILTIN VECTOR(T, n) name(OPERANDS(VECTOR(T, n), ), private VECTOR(S, n) *second) {        \
        VECTOR(S, na) first_part;                                                              \
        VECTOR(S, nb) second_part;                                                             \
        VECTOR(T, n) first =                                                                   \
            (VECTOR(T, n))(name(OPERANDS(, .a), &first_part), name(OPERANDS(, .b), &second_part)); \
        *second = (VECTOR(S, n))(first_part, second_part);                                     \
        return first;                                                                          \
    }
#define THROUGH_PRIVATE(n, space, name, OPERANDS, S)                                           \
    BUILTIN VECTOR(T, n) name(OPERANDS(VECTOR(T, n), ), space VECTOR(S, n) *second) {          \
        VECTOR(S, n) kept;                                                                     \
        VECTOR(T, n) first = name(OPERANDS(, ), &kept);                                        \
        *second = kept;                                                                        \
        return first;                                                                          \
    }
#define WITH_POINTER(...)                                                                      \
    EACH_SPLIT(BY_PARTS_WITH_POINTER, __VA_ARGS__)                                             \
    EACH_WIDTH(THROUGH_PRIVATE, global, __VA_ARGS__)                                           \
    EACH_WIDTH(THROUGH_PRIVATE, local, __VA_ARGS__)                                            \
    EACH_WIDTH(THROUGH_PRIVATE, generic, __VA_ARGS__)

WITH_POINTER(fract, OPERANDS_1, T)
WITH_POINTER(frexp, OPERANDS_1, int)
WITH_POINTER(lgamma_r, OPERANDS_1, int)
WITH_POINTER(modf, OPERANDS_1, T)
WITH_POINTER(sincos, OPERANDS_1, T)
WITH_POINTER(remquo, OPERANDS_2, int)
