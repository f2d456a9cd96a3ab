// <math.h> for kernels. Floats are computed by the FPU, and doubles in software. No function sets errno.
//
// In C++ this is <cmath> too, and like other libraries' it brings std::min, std::max and std::numeric_limits.

#pragma once
#pragma clang system_header

typedef float float_t;
typedef double double_t;

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define HUGE_VALF __builtin_huge_valf()
#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALL __builtin_huge_vall()
#define MAXFLOAT __FLT_MAX__

#define MATH_ERRNO 1
#define MATH_ERREXCEPT 2
#define math_errhandling 0

#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define FP_ILOGB0 (-__INT_MAX__ - 1)
#define FP_ILOGBNAN __INT_MAX__
#define FP_FAST_FMAF 1

#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

// C99's functions, by the shape of their parameters.
#define __VX_MATH_FUNCTIONS(unary, binary, giving, with)                                                     \
    unary(exp) unary(exp2) unary(expm1) unary(log) unary(log2) unary(log10) unary(log1p)                     \
    binary(pow) unary(sqrt) unary(cbrt) binary(hypot)                                                        \
    unary(sin) unary(cos) unary(tan) unary(asin) unary(acos) unary(atan) binary(atan2)                       \
    unary(sinh) unary(cosh) unary(tanh) unary(asinh) unary(acosh) unary(atanh)                               \
    unary(erf) unary(erfc) unary(tgamma) unary(lgamma)                                                       \
    unary(floor) unary(ceil) unary(trunc) unary(round) unary(rint) unary(nearbyint)                          \
    giving(lround, long) giving(lrint, long) giving(llround, long long) giving(llrint, long long)            \
    binary(fmod) binary(remainder) unary(fabs) binary(copysign) binary(fmin) binary(fmax) binary(fdim)       \
    binary(nextafter) with(nexttoward, long double) unary(logb) giving(ilogb, int)                           \
    with(frexp, int *) with(ldexp, int) with(scalbn, int) with(scalbln, long)

#ifdef __cplusplus
extern "C" {
#endif

#define __VX_UNARY(name) float name##f(float); double name(double); long double name##l(long double);
#define __VX_BINARY(name) \
    float name##f(float, float); double name(double, double); long double name##l(long double, long double);
#define __VX_GIVING(name, type) type name##f(float), name(double), name##l(long double);
#define __VX_WITH(name, type) \
    float name##f(float, type); double name(double, type); long double name##l(long double, type);
__VX_MATH_FUNCTIONS(__VX_UNARY, __VX_BINARY, __VX_GIVING, __VX_WITH)

float fmaf(float, float, float), modff(float, float *), remquof(float, float, int *), nanf(const char *);
double fma(double, double, double), modf(double, double *), remquo(double, double, int *), nan(const char *);
long double fmal(long double, long double, long double), modfl(long double, long double *);
long double remquol(long double, long double, int *), nanl(const char *);

// From C23 and POSIX's relatives.
__VX_UNARY(exp10)
float lgammaf_r(float, int *);
double lgamma_r(double, int *);
float rsqrtf(float), powrf(float, float), pownf(float, int), rootnf(float, int);
float sinpif(float), cospif(float), tanpif(float);
float asinpif(float), acospif(float), atanpif(float), atan2pif(float, float);
void sincosf(float, float *, float *);

// Older programs have their own uses for these names.
#if defined _GNU_SOURCE || (defined __STDC_VERSION__ && __STDC_VERSION__ >= 202311L)
double rsqrt(double), powr(double, double), pown(double, int), rootn(double, int);
double sinpi(double), cospi(double), tanpi(double);
double asinpi(double), acospi(double), atanpi(double), atan2pi(double, double);
void sincos(double, double *, double *);
#endif

#undef __VX_UNARY
#undef __VX_BINARY
#undef __VX_GIVING
#undef __VX_WITH

#ifdef __cplusplus
}

#include "__vx_math_overloads.h"
#else
#define fpclassify(x) __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, x)
#define isnan(x) __builtin_isnan(x)
#define isinf(x) __builtin_isinf(x)
#define isfinite(x) __builtin_isfinite(x)
#define isnormal(x) __builtin_isnormal(x)
#define signbit(x) __builtin_signbit(x)
#define isgreater(x, y) __builtin_isgreater(x, y)
#define isgreaterequal(x, y) __builtin_isgreaterequal(x, y)
#define isless(x, y) __builtin_isless(x, y)
#define islessequal(x, y) __builtin_islessequal(x, y)
#define islessgreater(x, y) __builtin_islessgreater(x, y)
#define isunordered(x, y) __builtin_isunordered(x, y)
#endif
