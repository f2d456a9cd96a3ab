// The math functions. Most are those of firmware/math, which is linked into this file and hidden there.

#include "overloads.h"

#define FROM_C_1(name)                                                                         \
    float name##f(float);                                                                      \
    FUNCTION_1(float, name, float, name##f(x))
#define FROM_C_2(name, Y)                                                                      \
    float name##f(float, Y);                                                                   \
    FUNCTION_2(float, name, float, Y, name##f(x, y))

FROM_C_1(exp) FROM_C_1(exp2) FROM_C_1(exp10) FROM_C_1(expm1)
FROM_C_1(log) FROM_C_1(log2) FROM_C_1(log10) FROM_C_1(log1p)
FROM_C_2(pow, float) FROM_C_2(powr, float) FROM_C_2(pown, int) FROM_C_2(rootn, int)
FROM_C_1(sqrt) FROM_C_1(rsqrt) FROM_C_1(cbrt) FROM_C_2(hypot, float)
FROM_C_1(sin) FROM_C_1(cos) FROM_C_1(tan) FROM_C_1(sinpi) FROM_C_1(cospi) FROM_C_1(tanpi)
FROM_C_1(asin) FROM_C_1(acos) FROM_C_1(atan) FROM_C_2(atan2, float)
FROM_C_1(asinpi) FROM_C_1(acospi) FROM_C_1(atanpi) FROM_C_2(atan2pi, float)
FROM_C_1(sinh) FROM_C_1(cosh) FROM_C_1(tanh) FROM_C_1(asinh) FROM_C_1(acosh) FROM_C_1(atanh)
FROM_C_1(erf) FROM_C_1(erfc) FROM_C_1(tgamma) FROM_C_1(lgamma)
FROM_C_1(floor) FROM_C_1(ceil) FROM_C_1(trunc) FROM_C_1(round) FROM_C_1(rint)
FROM_C_2(fmod, float) FROM_C_2(remainder, float) FROM_C_2(ldexp, int) FROM_C_1(logb)
FROM_C_1(fabs) FROM_C_2(copysign, float) FROM_C_2(nextafter, float)
FROM_C_2(fmin, float) FROM_C_2(fmax, float) FROM_C_2(fdim, float)

EACH_VECTOR(SCALAR_Y, fmin, float, float)
EACH_VECTOR(SCALAR_Y, fmax, float, float)
EACH_VECTOR(SCALAR_Y, ldexp, float, int)

int ilogbf(float);
FUNCTION_1(int, ilogb, float, ilogbf(x))
FUNCTION_1(float, nan, uint, as_float(0x7fc00000 | (x & 0x003fffff)))
FUNCTION_2(float, maxmag, float, float, fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y))
FUNCTION_2(float, minmag, float, float, fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y))
FUNCTION_3(fma, float, __builtin_elementwise_fma(x, y, z))
FUNCTION_3(mad, float, fma(x, y, z))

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

// Functions with a second result. The form for private memory does the work.
float frexpf(float, private int *), modff(float, private float *), lgammaf_r(float, private int *);
float remquof(float, float, private int *);
void sincosf(float, private float *, private float *);

BUILTIN float frexp(float x, private int *exponent) { return frexpf(x, exponent); }
BUILTIN float modf(float x, private float *whole) { return modff(x, whole); }
BUILTIN float remquo(float x, float y, private int *quotient) { return remquof(x, y, quotient); }

BUILTIN float lgamma_r(float x, private int *sign) {
    float value = lgammaf_r(x, sign);
    // Unlike C, OpenCL gives no sign at a pole.
    if (x <= 0 && x == floor(x)) *sign = 0;
    return value;
}

BUILTIN float sincos(float x, private float *cosine) {
    float sine;
    sincosf(x, &sine, cosine);
    return sine;
}

BUILTIN float fract(float x, private float *whole) {
    *whole = floor(x);
    if (__builtin_expect(x == 0 || !(fabs(x) < INFINITY), 0)) return x != x ? x : copysign(0.0f, x);
    return fmin(x - *whole, 0x1.fffffep-1f);
}

// OPERANDS_1 and OPERANDS_2 spell out the operands before the pointer.
#define OPERANDS_1(prefix, suffix) prefix x suffix
#define OPERANDS_2(prefix, suffix) prefix x suffix, prefix y suffix
#define BY_PARTS_WITH_POINTER(n, a, na, b, nb, name, OPERANDS, S)                              \
    BUILTIN float##n name(OPERANDS(float##n, ), private S##n *second) {                        \
        S##na first_part;                                                                      \
        S##nb second_part;                                                                     \
        float##n first = (float##n)(name(OPERANDS(, .a), &first_part), name(OPERANDS(, .b), &second_part)); \
        *second = (S##n)(first_part, second_part);                                             \
        return first;                                                                          \
    }
#define THROUGH_PRIVATE(n, space, name, OPERANDS, S)                                           \
    BUILTIN float##n name(OPERANDS(float##n, ), space S##n *second) {                          \
        S##n kept;                                                                             \
        float##n first = name(OPERANDS(, ), &kept);                                            \
        *second = kept;                                                                        \
        return first;                                                                          \
    }
#define WITH_POINTER(...)                                                                      \
    EACH_SPLIT(BY_PARTS_WITH_POINTER, __VA_ARGS__)                                             \
    EACH_WIDTH(THROUGH_PRIVATE, global, __VA_ARGS__)                                           \
    EACH_WIDTH(THROUGH_PRIVATE, local, __VA_ARGS__)                                            \
    EACH_WIDTH(THROUGH_PRIVATE, generic, __VA_ARGS__)

WITH_POINTER(fract, OPERANDS_1, float)
WITH_POINTER(frexp, OPERANDS_1, int)
WITH_POINTER(lgamma_r, OPERANDS_1, int)
WITH_POINTER(modf, OPERANDS_1, float)
WITH_POINTER(sincos, OPERANDS_1, float)
WITH_POINTER(remquo, OPERANDS_2, int)
