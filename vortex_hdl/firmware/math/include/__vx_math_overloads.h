// The C++ part of <math.h>: its functions overloaded by type, in namespace std and outside it.

#pragma once
#pragma clang system_header

// A program may have put its #include inside extern "C", or have made macros of these two names.
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max
extern "C++" {
#include <algorithm>
#include <limits>
#include <type_traits>

extern "C" int abs(int);
inline float abs(float __x) { return __builtin_fabsf(__x); }
inline double abs(double __x) { return __builtin_fabs(__x); }
inline long double abs(long double __x) { return __builtin_fabsl(__x); }
inline long abs(long __x) { return __x < 0 ? -__x : __x; }
inline long long abs(long long __x) { return __x < 0 ? -__x : __x; }

// Floats go to NAMEf. Any other mixture of numbers is computed in double.
#define __VX_INLINE inline __attribute__((always_inline))
#define __VX_FOR(condition, result) __VX_INLINE std::enable_if_t<condition, result>
#define __VX_NUMBER(type) (__is_arithmetic(type) || __is_enum(type))
#define __VX_IN_STD(name) namespace std { using ::name, ::name##f, ::name##l; }

#define __VX_OF_ONE(name, narrow, wide)                                                                      \
    __VX_INLINE narrow name(float __x) { return name##f(__x); }                                              \
    template <class _Tp> __VX_FOR(__VX_NUMBER(_Tp), wide) name(_Tp __x) { return ::name(double(__x)); }      \
    __VX_IN_STD(name)
#define __VX_UNARY(name) __VX_OF_ONE(name, float, double)
#define __VX_GIVING(name, type) __VX_OF_ONE(name, type, type)
#define __VX_BINARY(name)                                                                                    \
    __VX_INLINE float name(float __x, float __y) { return name##f(__x, __y); }                               \
    template <class _Tp, class _Up>                                                                          \
    __VX_FOR(__VX_NUMBER(_Tp) && __VX_NUMBER(_Up), double) name(_Tp __x, _Up __y) {                          \
        return ::name(double(__x), double(__y));                                                             \
    }                                                                                                        \
    __VX_IN_STD(name)
#define __VX_WITH(name, type)                                                                                \
    __VX_INLINE float name(float __x, type __y) { return name##f(__x, __y); }                                \
    template <class _Tp> __VX_FOR(__VX_NUMBER(_Tp), double) name(_Tp __x, type __y) {                        \
        return ::name(double(__x), __y);                                                                     \
    }                                                                                                        \
    __VX_IN_STD(name)
__VX_MATH_FUNCTIONS(__VX_UNARY, __VX_BINARY, __VX_GIVING, __VX_WITH)

__VX_INLINE float modf(float __x, float *__whole) { return modff(__x, __whole); }
__VX_INLINE long double modf(long double __x, long double *__whole) { return modfl(__x, __whole); }
__VX_INLINE float fma(float __x, float __y, float __z) { return fmaf(__x, __y, __z); }
template <class _Tp, class _Up, class _Vp>
__VX_FOR(__VX_NUMBER(_Tp) && __VX_NUMBER(_Up) && __VX_NUMBER(_Vp), double) fma(_Tp __x, _Up __y, _Vp __z) {
    return ::fma(double(__x), double(__y), double(__z));
}
__VX_INLINE float remquo(float __x, float __y, int *__bits) { return remquof(__x, __y, __bits); }
template <class _Tp, class _Up>
__VX_FOR(__VX_NUMBER(_Tp) && __VX_NUMBER(_Up), double) remquo(_Tp __x, _Up __y, int *__bits) {
    return ::remquo(double(__x), double(__y), __bits);
}
__VX_IN_STD(modf) __VX_IN_STD(fma) __VX_IN_STD(remquo) __VX_IN_STD(nan)

// What are macros in C. An integer counts as a double.
template <class _Tp> constexpr std::conditional_t<__is_floating_point(_Tp), _Tp, double> __vx_real(_Tp __x) {
    return __x;
}
#define __VX_TEST(name)                                                                                      \
    template <class _Tp> constexpr bool name(_Tp __x) { return __builtin_##name(__vx_real(__x)); }           \
    namespace std { using ::name; }
#define __VX_COMPARISON(name)                                                                                \
    template <class _Tp, class _Up> constexpr bool name(_Tp __x, _Up __y) {                                  \
        return __builtin_##name(__vx_real(__x), __vx_real(__y));                                             \
    }                                                                                                        \
    namespace std { using ::name; }
__VX_TEST(isnan) __VX_TEST(isinf) __VX_TEST(isfinite) __VX_TEST(isnormal) __VX_TEST(signbit)
__VX_COMPARISON(isgreater) __VX_COMPARISON(isgreaterequal) __VX_COMPARISON(isless)
__VX_COMPARISON(islessequal) __VX_COMPARISON(islessgreater) __VX_COMPARISON(isunordered)
template <class _Tp> constexpr int fpclassify(_Tp __x) {
    return __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, __vx_real(__x));
}

namespace std {
using ::float_t, ::double_t, ::abs, ::fpclassify;
}

#undef __VX_INLINE
#undef __VX_FOR
#undef __VX_NUMBER
#undef __VX_IN_STD
#undef __VX_OF_ONE
#undef __VX_UNARY
#undef __VX_GIVING
#undef __VX_BINARY
#undef __VX_WITH
#undef __VX_TEST
#undef __VX_COMPARISON
}
#pragma pop_macro("min")
#pragma pop_macro("max")
