/* float4 and its kind, with the functions that make them; and dim3. */
#pragma once
#include "vortex/attributes.h"

#define __VX_VECTOR(name, alignment, members, parameters, ...)                                  \
    typedef struct __align__(alignment) name { members; } name;                                 \
    static __VX_BOTH name make_##name parameters { name made = {__VA_ARGS__}; return made; }

#define __VX_VECTORS(name, T)                                                                   \
    __VX_VECTOR(name##1, sizeof(T), T x, (T x), x)                                              \
    __VX_VECTOR(name##2, 2 * sizeof(T), T x; T y, (T x, T y), x, y)                             \
    __VX_VECTOR(name##3, sizeof(T), T x; T y; T z, (T x, T y, T z), x, y, z)                    \
    __VX_VECTOR(name##4, sizeof(T) < 4 ? 4 * sizeof(T) : 16, T x; T y; T z; T w,        \
                (T x, T y, T z, T w), x, y, z, w)

__VX_VECTORS(char, signed char)
__VX_VECTORS(uchar, unsigned char)
__VX_VECTORS(short, short)
__VX_VECTORS(ushort, unsigned short)
__VX_VECTORS(int, int)
__VX_VECTORS(uint, unsigned)
__VX_VECTORS(long, long)
__VX_VECTORS(ulong, unsigned long)
__VX_VECTORS(longlong, long long)
__VX_VECTORS(ulonglong, unsigned long long)
__VX_VECTORS(float, float)
__VX_VECTORS(double, double)

#if defined(__cplusplus) && __cplusplus >= 201103L
#define __VX_CONSTEXPR constexpr
#else
#define __VX_CONSTEXPR
#endif

typedef struct dim3 {
    unsigned x, y, z;
#ifdef __cplusplus
    __VX_BOTH __VX_CONSTEXPR dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
        : x(width), y(height), z(depth) {}
    __VX_BOTH __VX_CONSTEXPR dim3(uint3 sizes) : x(sizes.x), y(sizes.y), z(sizes.z) {}
    __VX_BOTH operator uint3() const { return make_uint3(x, y, z); }
#endif
} dim3;
