// The geometric functions.

#include "overloads.h"

#define ABS __builtin_elementwise_abs
#define COPYSIGN __builtin_elementwise_copysign
#define ROOT __builtin_elementwise_sqrt

BUILTIN float dot(float p, float q) { return p * q; }
BUILTIN float dot(float2 p, float2 q) { return p.x * q.x + p.y * q.y; }
BUILTIN float dot(float3 p, float3 q) { return dot(p.xy, q.xy) + p.z * q.z; }
BUILTIN float dot(float4 p, float4 q) { return dot(p.xyz, q.xyz) + p.w * q.w; }

BUILTIN float3 cross(float3 p, float3 q) {
    // Unfused, so that the cross product of a vector and itself is exactly zero.
#pragma OPENCL FP_CONTRACT OFF
    return p.yzx * q.zxy - p.zxy * q.yzx;
}
BUILTIN float4 cross(float4 p, float4 q) { return (float4)(cross(p.xyz, q.xyz), 0); }

// Whether a sum of squares neither overflowed nor lost bits to underflow.
static bool is_sound(float square) { return __builtin_expect(square >= 0x1p-100f && square < INFINITY, 1); }

// What to multiply a vector by if it did.
static float rescue(float square) { return square < 1 ? 0x1p100f : 0x1p-66f; }

#define LENGTHS(V)                                                                             \
    BUILTIN float length(V p) {                                                                \
        float square = dot(p, p);                                                              \
        if (is_sound(square)) return ROOT(square);                                             \
        p *= rescue(square);                                                                   \
        return ROOT(dot(p, p)) / rescue(square);                                               \
    }                                                                                          \
    BUILTIN V normalize(V p) {                                                                 \
        float square = dot(p, p);                                                              \
        if (is_sound(square)) return p * (1 / ROOT(square));                                   \
        V scaled = p * rescue(square);                                                         \
        if (dot(scaled, scaled) == INFINITY)                                                   \
            scaled = ABS(p) == INFINITY ? COPYSIGN((V)1, p) : 0 * p;                           \
        square = dot(scaled, scaled);                                                          \
        return square == 0 ? p : scaled * (1 / ROOT(square));                                  \
    }                                                                                          \
    BUILTIN float distance(V p, V q) { return length(p - q); }                                 \
    BUILTIN float fast_length(V p) { return ROOT(dot(p, p)); }                                 \
    BUILTIN float fast_distance(V p, V q) { return fast_length(p - q); }                       \
    BUILTIN V fast_normalize(V p) { return dot(p, p) == 0 ? p : p * (1 / fast_length(p)); }

LENGTHS(float)
LENGTHS(float2)
LENGTHS(float3)
LENGTHS(float4)
