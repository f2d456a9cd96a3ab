// Loading floats from halves, and storing TYPE as halves. 64-bit SPIR-V has ulong offsets.

#include "overloads.h"

#define HALF_SIGN 0x8000
#define HALF_INFINITY 0x7c00
#define HALF_NAN 0x7e00
#define FLOAT_INFINITY 0x7f800000
// A float has this many more bits of fraction, and this much more bias in its exponent.
#define EXTRA_BITS 13
#define EXTRA_BIAS 112

static float widened(uint bits) {
    uint size = as_uint(as_float((bits & ~HALF_SIGN) << EXTRA_BITS) * 0x1p112f);
    uint special = (bits & HALF_INFINITY) == HALF_INFINITY ? FLOAT_INFINITY : 0;
    return as_float(size | special | (bits & HALF_SIGN) << 16);
}

enum rounding { NEAREST, TOWARD_ZERO, UPWARD, DOWNWARD };

static ushort narrowed(float x, enum rounding rounding) {
    uint sign = as_uint(x) >> 16 & HALF_SIGN, size = as_uint(x) & INT_MAX;
    if (__builtin_expect(size >= FLOAT_INFINITY, 0))
        return sign | (size > FLOAT_INFINITY ? HALF_NAN : HALF_INFINITY);
    // Whatever is larger rounds as the last float below 65536 does.
    size = __builtin_elementwise_min(size, as_uint(65536.0f) - 1);
    // A subnormal half keeps the float's leading one, and drops more bits.
    int exponent = __builtin_elementwise_min(__builtin_elementwise_max((int)(size >> 23) - 1, 0), EXTRA_BIAS);
    uint dropped = __builtin_elementwise_min(EXTRA_BITS + EXTRA_BIAS - exponent, 25);
    size -= exponent << 23;

    uint almost_one = (1 << dropped) - 1;
    if (rounding == NEAREST) size += almost_one / 2 + (size >> dropped & 1);
    if (rounding == (sign ? DOWNWARD : UPWARD)) size += almost_one;
    return sign | size >> dropped;
}

// Toward zero, and with the last bit set if anything was lost, so that rounding again is as good as once.
static float as_single(TYPE x) {
    float nearest = x;
    if (BITS(TYPE) == 32) return nearest;
    bool is_beyond = __builtin_elementwise_abs((TYPE)nearest) > __builtin_elementwise_abs(x);
    return as_float((as_uint(nearest) - is_beyond) | (nearest != x));
}

// The aligned forms differ only in giving three elements the room of four.
#define LOAD(n, name, stride, space, offset_type)                                              \
    BUILTIN float##n name(offset_type offset, const space half *source) {                      \
        const space ushort *first = (const space ushort *)source + (size_t)offset * stride;    \
        float##n data;                                                                         \
        _Pragma("unroll") for (int i = 0; i < n; i++) data[i] = widened(first[i]);             \
        return data;                                                                           \
    }
#define VECTOR_LOADS(n, ...)                                                                   \
    LOAD(n, vload_half##n, n, __VA_ARGS__) LOAD(n, vloada_half##n, vec_step(float##n), __VA_ARGS__)
#define LOADS(space, offset_type)                                                              \
    BUILTIN float vload_half(offset_type offset, const space half *source) {                   \
        return widened(((const space ushort *)source)[(size_t)offset]);                        \
    }                                                                                          \
    EACH_VECTOR(VECTOR_LOADS, space, offset_type)

#define STORE(n, name, stride, rounding, space, offset_type)                                   \
    BUILTIN void name(VECTOR(TYPE, n) data, offset_type offset, space half *target) {          \
        space ushort *first = (space ushort *)target + (size_t)offset * stride;                \
        _Pragma("unroll") for (int i = 0; i < n; i++)                                          \
            first[i] = narrowed(as_single(data[i]), rounding);                                 \
    }
#define VECTOR_STORES(n, suffix, ...)                                                          \
    STORE(n, vstore_half##n##suffix, n, __VA_ARGS__)                                           \
    STORE(n, vstorea_half##n##suffix, vec_step(float##n), __VA_ARGS__)
#define ROUNDED_STORES(suffix, rounding, space, offset_type)                                   \
    BUILTIN void vstore_half##suffix(TYPE data, offset_type offset, space half *target) {      \
        ((space ushort *)target)[(size_t)offset] = narrowed(as_single(data), rounding);        \
    }                                                                                          \
    EACH_VECTOR(VECTOR_STORES, suffix, rounding, space, offset_type)
#define STORES(...)                                                                            \
    ROUNDED_STORES(, NEAREST, __VA_ARGS__)                                                     \
    ROUNDED_STORES(_rte, NEAREST, __VA_ARGS__)                                                 \
    ROUNDED_STORES(_rtz, TOWARD_ZERO, __VA_ARGS__)                                             \
    ROUNDED_STORES(_rtp, UPWARD, __VA_ARGS__)                                                  \
    ROUNDED_STORES(_rtn, DOWNWARD, __VA_ARGS__)

#if BITS(TYPE) == 32
EACH_READABLE_SPACE(LOADS, uint)
EACH_READABLE_SPACE(LOADS, ulong)
#endif
EACH_WRITABLE_SPACE(STORES, uint)
EACH_WRITABLE_SPACE(STORES, ulong)
