/* The math library. An overload such as sin(float) has the mangled name of OpenCL's built-in, and so is that
 * one. */
#pragma once
#pragma clang system_header
#include "attributes.h"

#define __VX_OWN static __VX_DEVICE
/* So that the standard library's overloads for float stay on the host. */
#define __VX_STANDARD(name) namespace std { using ::name; }

#define __VX_UNARY(name)                                   \
    __device__ float name(float);                          \
    __device__ double name(double);                        \
    __VX_OWN float name##f(float x) { return name(x); }
#define __VX_BINARY(name)                                  \
    __device__ float name(float, float);                   \
    __device__ double name(double, double);                \
    __VX_OWN float name##f(float x, float y) { return name(x, y); }
#define __VX_1(name) __VX_UNARY(name) __VX_STANDARD(name)
#define __VX_2(name) __VX_BINARY(name) __VX_STANDARD(name)

__VX_1(sin) __VX_1(cos) __VX_1(tan) __VX_1(asin) __VX_1(acos) __VX_1(atan) __VX_2(atan2)
__VX_1(sinh) __VX_1(cosh) __VX_1(tanh) __VX_1(asinh) __VX_1(acosh) __VX_1(atanh)
__VX_1(exp) __VX_1(exp2) __VX_1(expm1) __VX_1(log) __VX_1(log2) __VX_1(log10) __VX_1(log1p) __VX_1(logb)
__VX_1(sqrt) __VX_1(cbrt) __VX_2(pow) __VX_2(hypot) __VX_1(erf) __VX_1(erfc) __VX_1(tgamma) __VX_1(lgamma)
__VX_1(floor) __VX_1(ceil) __VX_1(trunc) __VX_1(round) __VX_1(rint) __VX_2(fmod) __VX_2(remainder)
__VX_1(fabs) __VX_2(copysign) __VX_2(nextafter) __VX_2(fmin) __VX_2(fmax) __VX_2(fdim)
__VX_UNARY(exp10) __VX_UNARY(rsqrt) __VX_UNARY(sinpi) __VX_UNARY(cospi)

/* A function under its own name for both types, and with an f for float. T is the type in the other
 * arguments. */
#define __VX_REAL(Result, name, parameters, ...)                                                     \
    __VX_OWN Result(float) name parameters(float) { typedef float T; (void)T(); __VA_ARGS__; }       \
    __VX_OWN Result(float) name##f parameters(float) { typedef float T; (void)T(); __VA_ARGS__; }    \
    __VX_OWN Result(double) name parameters(double) { typedef double T; (void)T(); __VA_ARGS__; }
#define __VX_SAME(T) T
#define __VX_VOID(T) void
#define __VX_INT(T) int
#define __VX_LONG(T) long
#define __VX_LONG_LONG(T) long long
#define __VX_X(T) (T x)
#define __VX_XY(T) (T x, T y)
#define __VX_XYZ(T) (T x, T y, T z)
#define __VX_XN(T) (T x, int n)
#define __VX_X_OUT(T) (T x, T *out)
#define __VX_X_OUTS(T) (T x, T *sine, T *cosine)
#define __VX_X_EXPONENT(T) (T x, int *out)
#define __VX_XY_QUOTIENT(T) (T x, T y, int *out)

namespace __vx {
#define __VX_RENAMED(T, letter)                                                      \
    __device__ T fma(T, T, T) __asm__("_Z3fma" letter letter letter);                \
    __device__ T ldexp(T, int) __asm__("_Z5ldexp" letter "i");                       \
    __device__ T pown(T, int) __asm__("_Z4pown" letter "i");                         \
    __device__ int ilogb(T) __asm__("_Z5ilogb" letter);                              \
    __device__ T frexp(T, int *) __asm__("_Z5frexp" letter "PU3AS4i");               \
    __device__ T modf(T, T *) __asm__("_Z4modf" letter "PU3AS4" letter);             \
    __device__ T sincos(T, T *) __asm__("_Z6sincos" letter "PU3AS4" letter);         \
    __device__ T remquo(T, T, int *) __asm__("_Z6remquo" letter letter "PU3AS4i");
__VX_RENAMED(float, "f")
__VX_RENAMED(double, "d")
}  // namespace __vx

#define __VX_STANDARD_REAL(Result, name, ...) __VX_REAL(Result, name, __VA_ARGS__) __VX_STANDARD(name)
__VX_STANDARD_REAL(__VX_SAME, fma, __VX_XYZ, return __vx::fma(x, y, z))
__VX_STANDARD_REAL(__VX_SAME, ldexp, __VX_XN, return __vx::ldexp(x, n))
__VX_STANDARD_REAL(__VX_SAME, scalbn, __VX_XN, return __vx::ldexp(x, n))
__VX_STANDARD_REAL(__VX_INT, ilogb, __VX_X, return __vx::ilogb(x))
__VX_STANDARD_REAL(__VX_SAME, frexp, __VX_X_EXPONENT, return __vx::frexp(x, out))
__VX_STANDARD_REAL(__VX_SAME, modf, __VX_X_OUT, return __vx::modf(x, out))
__VX_STANDARD_REAL(__VX_SAME, remquo, __VX_XY_QUOTIENT, return __vx::remquo(x, y, out))
__VX_STANDARD_REAL(__VX_SAME, nearbyint, __VX_X, return rint(x))
__VX_STANDARD_REAL(__VX_LONG, lrint, __VX_X, return rint(x))
__VX_STANDARD_REAL(__VX_LONG, lround, __VX_X, return round(x))
__VX_STANDARD_REAL(__VX_LONG_LONG, llrint, __VX_X, return rint(x))
__VX_STANDARD_REAL(__VX_LONG_LONG, llround, __VX_X, return round(x))
__VX_REAL(__VX_VOID, sincos, __VX_X_OUTS, *sine = __vx::sincos(x, cosine))
__VX_REAL(__VX_VOID, sincospi, __VX_X_OUTS, *sine = sinpi(x), *cosine = cospi(x))
__VX_REAL(__VX_SAME, rcbrt, __VX_X, return 1 / cbrt(x))
__VX_REAL(__VX_SAME, rhypot, __VX_XY, return 1 / hypot(x, y))
__VX_REAL(__VX_SAME, norm3d, __VX_XYZ, return hypot(hypot(x, y), z))
__VX_REAL(__VX_SAME, rnorm3d, __VX_XYZ, return 1 / norm3d(x, y, z))
__VX_REAL(__VX_SAME, normcdf, __VX_X, return erfc(x * T(-0.70710678118654752440)) / 2)

namespace __vx {
/* The x from 0 up at which erf is `below`, and erfc is `above`. The smaller of those has all its digits. */
template <class T> __VX_DEVICE T inverse_erf(T below, T above) {
    if (!(above > 0)) return above == 0 ? __builtin_inff() : __builtin_nanf("");
    /* Winitzki's estimate is within 0.4%, and each step of Halley's method triples the digits. */
    T logarithm = below < T(0.5) ? log1p(-below * below) : log(above * (2 - above));
    T middle = T(4.3307) + logarithm / 2, square = sqrt(middle * middle - logarithm / T(0.147)) - middle;
    T x = below < T(0.01) ? below * T(0.8862) : sqrt(square);
#pragma nounroll
    for (unsigned step = 0; step < 1 + sizeof(T) / 4; step++) {
        T excess = below < T(0.5) ? erf(x) - below : above - erfc(x);
        x -= excess / (T(1.1283791670955126) * exp(-x * x) + x * excess);
    }
    return x;
}
}  // namespace __vx

__VX_REAL(__VX_SAME, erfinv, __VX_X, return copysign(__vx::inverse_erf(fabs(x), 1 - fabs(x)), x))
__VX_REAL(__VX_SAME, erfcinv, __VX_X, return copysign(__vx::inverse_erf(fabs(1 - x), fmin(x, 2 - x)), 1 - x))
__VX_REAL(__VX_SAME, normcdfinv, __VX_X, return erfcinv(2 * x) * T(-1.41421356237309504880))

__VX_OWN float pow(float x, int n) { return __vx::pown(x, n); }
__VX_OWN double pow(double x, int n) { return __vx::pown(x, n); }
__VX_STANDARD(pow)
__VX_OWN float fdividef(float x, float y) { return x / y; }
__VX_OWN float nanf(const char *) { return __builtin_nanf(""); }
__VX_OWN double nan(const char *) { return __builtin_nan(""); }

__VX_OWN int abs(int x) { return x < 0 ? 0u - x : x; }
__VX_OWN long abs(long x) { return x < 0 ? 0ul - x : x; }
__VX_OWN long long abs(long long x) { return x < 0 ? 0ull - x : x; }
__VX_OWN float abs(float x) { return fabs(x); }
__VX_OWN double abs(double x) { return fabs(x); }
__VX_STANDARD(abs)
__VX_OWN long labs(long x) { return abs(x); }
__VX_OWN long long llabs(long long x) { return abs(x); }

/* The host has these too. Where the signs differ, the result is unsigned. */
#define __VX_EXTREMES(T, A, B, least, greatest)                         \
    static __VX_BOTH T min(A first, B second) { T a = first, b = second; return least; } \
    static __VX_BOTH T max(A first, B second) { T a = first, b = second; return greatest; }
#define __VX_INTEGER_EXTREMES(T, A, B) __VX_EXTREMES(T, A, B, a < b ? a : b, a > b ? a : b)
#define __VX_BOTH_SIGNS(T)                                                                        \
    __VX_INTEGER_EXTREMES(T, T, T) __VX_INTEGER_EXTREMES(unsigned T, unsigned T, unsigned T)      \
    __VX_INTEGER_EXTREMES(unsigned T, T, unsigned T) __VX_INTEGER_EXTREMES(unsigned T, unsigned T, T)

__VX_BOTH_SIGNS(int)
__VX_BOTH_SIGNS(long)
__VX_BOTH_SIGNS(long long)
__VX_EXTREMES(float, float, float, __builtin_fminf(a, b), __builtin_fmaxf(a, b))
__VX_EXTREMES(double, double, double, __builtin_fmin(a, b), __builtin_fmax(a, b))
__VX_EXTREMES(double, float, double, __builtin_fmin(a, b), __builtin_fmax(a, b))
__VX_EXTREMES(double, double, float, __builtin_fmin(a, b), __builtin_fmax(a, b))

#define __VX_NAMED_EXTREMES(prefix, T)                                   \
    static __VX_BOTH T prefix##min(T a, T b) { return min(a, b); }       \
    static __VX_BOTH T prefix##max(T a, T b) { return max(a, b); }
__VX_NAMED_EXTREMES(u, unsigned)
__VX_NAMED_EXTREMES(ll, long long)
__VX_NAMED_EXTREMES(ull, unsigned long long)
