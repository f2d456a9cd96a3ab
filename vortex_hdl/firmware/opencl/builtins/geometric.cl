// The geometric functions of TYPE.

#include "overloads.h"

#define ABS __builtin_elementwise_abs
#define COPYSIGN __builtin_elementwise_copysign
#define ROOT __builtin_elementwise_sqrt
#define HELPER static __attribute__((overloadable, always_inline))

#define T(n) VECTOR(TYPE, n)
#define W(n) VECTOR(WORK(TYPE), n)

HELPER W() inner(W() p, W() q) { return p * q; }
HELPER W() inner(W(2) p, W(2) q) { return p.x * q.x + p.y * q.y; }
HELPER W() inner(W(3) p, W(3) q) { return inner(p.xy, q.xy) + p.z * q.z; }
HELPER W() inner(W(4) p, W(4) q) { return inner(p.xyz, q.xyz) + p.w * q.w; }

// Whether a sum of squares neither overflowed nor lost bits to underflow, and what to multiply a vector by if
// it did.
#if BITS(TYPE) == 64
static bool is_sound(double square) { return __builtin_expect(square >= 0x1p-900 && square < INFINITY, 1); }
static double rescue(double square) { return square < 1 ? 0x1p600 : 0x1p-514; }
#else
static bool is_sound(float square) { return __builtin_expect(square >= 0x1p-100f && square < INFINITY, 1); }
static float rescue(float square) { return square < 1 ? 0x1p100f : 0x1p-66f; }
#endif

#define CAST(value, type) (type)(value)
#define LENGTHS(n, convert)                                                                    \
    HELPER W(n) widened(T(n) p) { return convert(p, W(n)); }                                   \
    HELPER W() norm(W(n) p) {                                                                  \
        W() square = inner(p, p);                                                              \
        if (is_sound(square)) return ROOT(square);                                             \
        p *= rescue(square);                                                                   \
        return ROOT(inner(p, p)) / rescue(square);                                             \
    }                                                                                          \
    HELPER W(n) direction(W(n) p) {                                                            \
        W() square = inner(p, p);                                                              \
        if (is_sound(square)) return p * (1 / ROOT(square));                                   \
        W(n) scaled = p * rescue(square);                                                      \
        if (inner(scaled, scaled) == INFINITY)                                                 \
            scaled = ABS(p) == INFINITY ? COPYSIGN((W(n))1, p) : 0 * p;                        \
        square = inner(scaled, scaled);                                                        \
        return square == 0 ? p : scaled * (1 / ROOT(square));                                  \
    }                                                                                          \
    BUILTIN T() dot(T(n) p, T(n) q) { return inner(widened(p), widened(q)); }                  \
    BUILTIN T() length(T(n) p) { return norm(widened(p)); }                                    \
    BUILTIN T() distance(T(n) p, T(n) q) { return norm(widened(p) - widened(q)); }             \
    BUILTIN T(n) normalize(T(n) p) { return convert(direction(widened(p)), T(n)); }

LENGTHS(, CAST)
LENGTHS(2, __builtin_convertvector)
LENGTHS(3, __builtin_convertvector)
LENGTHS(4, __builtin_convertvector)

BUILTIN T(3) cross(T(3) left, T(3) right) {
    // Unfused, so that the cross product of a vector and itself is exactly zero.
#pragma OPENCL FP_CONTRACT OFF
    W(3) p = widened(left), q = widened(right);
    return __builtin_convertvector(p.yzx * q.zxy - p.zxy * q.yzx, T(3));
}
BUILTIN T(4) cross(T(4) p, T(4) q) { return (T(4))(cross(p.xyz, q.xyz), 0); }

#if BITS(TYPE) == 32
#define FAST(V)                                                                                \
    BUILTIN float fast_length(V p) { return ROOT(dot(p, p)); }                                 \
    BUILTIN float fast_distance(V p, V q) { return fast_length(p - q); }                       \
    BUILTIN V fast_normalize(V p) { return dot(p, p) == 0 ? p : p * (1 / fast_length(p)); }

FAST(float)
FAST(float2)
FAST(float3)
FAST(float4)
#endif
