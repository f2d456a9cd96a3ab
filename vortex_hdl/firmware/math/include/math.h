// <math.h> for kernels. The GPU has no double arithmetic, so only the float functions are here.
//
// The names without an f stand for them, as in <tgmath.h> and C++: sin(x) is sinf(x). Where the standard
// would compute in double, they still compute in float, and the compiler warns. No function sets errno.

#pragma once
#pragma clang system_header

typedef float float_t;
typedef double double_t;

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define HUGE_VALF __builtin_huge_valf()
#define HUGE_VAL __builtin_huge_val()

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

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __cplusplus
#define __VX_OVERLOAD extern "C++" inline __attribute__((always_inline))
#else
#define __VX_OVERLOAD static inline __attribute__((overloadable, always_inline))
#endif
// An integer converts to float as readily as to double. The overload with more of these wins the tie.
#define __VX_PREFERRED __attribute__((enable_if(1, "")))
#define __VX_FORWARD(result, name, parameters, arguments, attributes) \
    __VX_OVERLOAD result name parameters attributes { return name##f arguments; }
#define __VX_NARROW(result, name, parameters, arguments, attributes) \
    __VX_FORWARD(result, name, parameters, arguments, attributes     \
        __attribute__((diagnose_if(1, #name " is computed in float; write " #name "f", "warning"))))
// Declares NAMEf, and NAME for floats and for wider arguments.
#define __VX_FUNCTION(result, name, parameters, wider, arguments)     \
    result name##f parameters;                                        \
    __VX_FORWARD(result, name, parameters, arguments, __VX_PREFERRED) \
    __VX_NARROW(result, name, wider, arguments, __VX_PREFERRED __VX_PREFERRED)
#define __VX_GIVING(type, name) __VX_FUNCTION(type, name, (float __x), (double __x), (__x))
#define __VX_UNARY(name) __VX_GIVING(float, name)
#define __VX_WITH(type, name) \
    __VX_FUNCTION(float, name, (float __x, type __y), (double __x, type __y), (__x, __y))
#define __VX_BINARY(name)                                                                    \
    __VX_FUNCTION(float, name, (float __x, float __y), (double __x, double __y), (__x, __y)) \
    __VX_NARROW(float, name, (float __x, double __y), (__x, __y), )                          \
    __VX_NARROW(float, name, (double __x, float __y), (__x, __y), )

__VX_UNARY(exp) __VX_UNARY(exp2) __VX_UNARY(expm1)
__VX_UNARY(log) __VX_UNARY(log2) __VX_UNARY(log10) __VX_UNARY(log1p)
__VX_BINARY(pow) __VX_UNARY(sqrt) __VX_UNARY(cbrt) __VX_BINARY(hypot)
__VX_UNARY(sin) __VX_UNARY(cos) __VX_UNARY(tan)
__VX_UNARY(asin) __VX_UNARY(acos) __VX_UNARY(atan) __VX_BINARY(atan2)
__VX_UNARY(sinh) __VX_UNARY(cosh) __VX_UNARY(tanh)
__VX_UNARY(asinh) __VX_UNARY(acosh) __VX_UNARY(atanh)
__VX_UNARY(erf) __VX_UNARY(erfc) __VX_UNARY(tgamma) __VX_UNARY(lgamma)
__VX_UNARY(floor) __VX_UNARY(ceil) __VX_UNARY(trunc) __VX_UNARY(round) __VX_UNARY(rint) __VX_UNARY(nearbyint)
__VX_GIVING(long, lround) __VX_GIVING(long, lrint)
__VX_GIVING(long long, llround) __VX_GIVING(long long, llrint)
__VX_BINARY(fmod) __VX_BINARY(remainder) __VX_WITH(float *, modf)
__VX_UNARY(fabs) __VX_BINARY(copysign) __VX_BINARY(nextafter)
__VX_BINARY(fmin) __VX_BINARY(fmax) __VX_BINARY(fdim)
__VX_WITH(int *, frexp) __VX_WITH(int, ldexp) __VX_WITH(int, scalbn) __VX_UNARY(logb) __VX_GIVING(int, ilogb)
__VX_FUNCTION(float, fma, (float __x, float __y, float __z), (double __x, double __y, double __z),
              (__x, __y, __z))
__VX_FUNCTION(float, remquo, (float __x, float __y, int *__z), (double __x, double __y, int *__z),
              (__x, __y, __z))

float nanf(const char *);

// From C23 and POSIX's relatives.
float exp10f(float), rsqrtf(float), powrf(float, float), pownf(float, int), rootnf(float, int);
float sinpif(float), cospif(float), tanpif(float);
float asinpif(float), acospif(float), atanpif(float), atan2pif(float, float);
float lgammaf_r(float, int *);
void sincosf(float, float *, float *);

#undef __VX_OVERLOAD
#undef __VX_PREFERRED
#undef __VX_FORWARD
#undef __VX_NARROW
#undef __VX_FUNCTION
#undef __VX_UNARY
#undef __VX_BINARY
#undef __VX_WITH
#undef __VX_GIVING

#ifdef __cplusplus
int abs(int);
}

// In C++ these are functions, so that <cmath> can name them.
#define __VX_TEST(name) \
    template <class _T> constexpr bool name(_T __x) { return __builtin_##name(__x + -0.0f); }
#define __VX_COMPARISON(name) \
    template <class _T, class _U> \
    constexpr bool name(_T __x, _U __y) { return __builtin_##name(__x + -0.0f, __y); }
extern "C++" {
__VX_TEST(isnan) __VX_TEST(isinf) __VX_TEST(isfinite) __VX_TEST(isnormal) __VX_TEST(signbit)
__VX_COMPARISON(isgreater) __VX_COMPARISON(isgreaterequal) __VX_COMPARISON(isless)
__VX_COMPARISON(islessequal) __VX_COMPARISON(islessgreater) __VX_COMPARISON(isunordered)
template <class _T> constexpr int fpclassify(_T __x) {
    return __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, __x + -0.0f);
}
inline float abs(float __x) { return __builtin_fabsf(__x); }
inline double abs(double __x) { return __builtin_fabs(__x); }
inline long abs(long __x) { return __x < 0 ? -__x : __x; }
inline long long abs(long long __x) { return __x < 0 ? -__x : __x; }
}
#undef __VX_TEST
#undef __VX_COMPARISON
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
