// Pixels in memory to colours, and back. All lanes see the same format, so its branches never diverge.

#pragma once

#include "image_descriptor.h"
#include "overloads.h"

typedef const constant struct image_descriptor *image_pointer;

#define INLINE static __attribute__((always_inline))
#define CONVERT(value, type) __builtin_convertvector(value, type)
#define CLAMP(x, low, high) __builtin_elementwise_min(__builtin_elementwise_max(x, low), high)

#define CHANNEL(type, component) (*(global type *)(pixel + image->offset[component]))
#define LOAD(type) (type##4)(CHANNEL(type, 0), CHANNEL(type, 1), CHANNEL(type, 2), CHANNEL(type, 3))
#define STORE(type, value)                                                                             \
    do {                                                                                               \
        type##4 stored = CONVERT(value, type##4);                                                      \
        uint written = image->written;                                                                 \
        _Pragma("unroll") for (int component = 0; component < 4; component++)                          \
            if (written >> component & 1) CHANNEL(type, component) = stored[component];                \
    } while (0)

// The correctly rounded quotient, from a reciprocal in two parts.
INLINE float4 normalised(int4 number, int4 limit) {
    float4 x = CONVERT(number, float4), divisor = CONVERT(limit, float4), high = 1.0f / divisor;
    float4 low = __builtin_elementwise_fma(-high, divisor, (float4)1.0f) / divisor;
    return __builtin_elementwise_fma(x, high, x * low);
}

INLINE float4 signed_normalised(int4 number, int limit) {
    return __builtin_elementwise_maxnum(normalised(number, limit), (float4)-1.0f);
}

// The nearest of the numbers from `least` x `limit` to `limit`. A NaN gives 0.
INLINE int4 quantised(float4 x, float least, int4 limit) {
    if (least < 0) x = x == x ? x : 0.0f;
    x = __builtin_elementwise_minnum(__builtin_elementwise_maxnum(x, (float4)least), (float4)1.0f);
    return CONVERT(__builtin_elementwise_roundeven(x * CONVERT(limit, float4)), int4);
}

// A packed pixel holds blue in its lowest bits, then green, then red. Green may have a bit more.
INLINE int4 shifts(int bits, int green_bits) { return (int4)(bits + green_bits, bits, 0, 0); }
INLINE int4 limits(int bits, int green_bits) { return ((int4)1 << (int4)(bits, green_bits, bits, bits)) - 1; }

INLINE float4 unpacked(int pixel, int bits, int green_bits) {
    int4 fields = (int4)pixel >> shifts(bits, green_bits) & limits(bits, green_bits);
    return normalised(fields, limits(bits, green_bits));
}

INLINE uint packed(float4 colour, int bits, int green_bits) {
    int4 fields = quantised(colour, 0, limits(bits, green_bits)) << shifts(bits, green_bits);
    return fields.x | fields.y | fields.z;
}

// The commonest channel types are converted in line, and the others by a call. In what is loaded, a component
// that the format lacks is arbitrary.
#define RARE static __attribute__((noinline))

RARE float4 load_other_floats(image_pointer image, uint pixel) {
    switch (image->type) {
    case CLK_HALF_FLOAT: return CONVERT(LOAD(half), float4);
    case CLK_UNORM_INT16: return normalised(CONVERT(LOAD(ushort), int4), USHRT_MAX);
    case CLK_SNORM_INT8: return signed_normalised(CONVERT(LOAD(char), int4), CHAR_MAX);
    case CLK_SNORM_INT16: return signed_normalised(CONVERT(LOAD(short), int4), SHRT_MAX);
    case CLK_UNORM_SHORT_565: return unpacked(*(global ushort *)pixel, 5, 6);
    case CLK_UNORM_SHORT_555: return unpacked(*(global ushort *)pixel, 5, 5);
    case CLK_UNORM_INT_101010: return unpacked(*(global int *)pixel, 10, 10);
    default: return 0.0f;
    }
}

INLINE float4 load_floats(image_pointer image, uint pixel) {
    if (image->type == CLK_UNORM_INT8) return normalised(CONVERT(LOAD(uchar), int4), UCHAR_MAX);
    if (image->type == CLK_FLOAT) return LOAD(float);
    return load_other_floats(image, pixel);
}

// OpenCL leaves it undefined to read a normalised image as integers. Programs do, and get the stored numbers.
RARE int4 load_other_integers(image_pointer image, uint pixel) {
    switch (image->type) {
    case CLK_UNORM_INT8: return CONVERT(LOAD(uchar), int4);
    case CLK_SNORM_INT8:
    case CLK_SIGNED_INT8: return CONVERT(LOAD(char), int4);
    case CLK_UNORM_INT16:
    case CLK_UNSIGNED_INT16: return CONVERT(LOAD(ushort), int4);
    case CLK_SNORM_INT16:
    case CLK_SIGNED_INT16: return CONVERT(LOAD(short), int4);
    case CLK_FLOAT:
    case CLK_UNSIGNED_INT32:
    case CLK_SIGNED_INT32: return LOAD(int);
    default: return 0;
    }
}

INLINE int4 load_integers(image_pointer image, uint pixel) {
    return image->type == CLK_UNSIGNED_INT8 ? CONVERT(LOAD(uchar), int4) : load_other_integers(image, pixel);
}

// Gives the components that the format lacks their values: 0 for a colour, and `opaque` for alpha.
INLINE int4 completed(image_pointer image, int4 colour, int opaque) {
    uint read = image->read;
    if (read == 15) return colour;
    return (int4)(read & 1 ? colour.x : 0, read & 2 ? colour.y : 0, read & 4 ? colour.z : 0,
                  read & 8 ? colour.w : opaque);
}

RARE void store_other_floats(image_pointer image, uint pixel, float4 colour) {
    switch (image->type) {
    case CLK_HALF_FLOAT: STORE(half, colour); break;
    case CLK_UNORM_INT16: STORE(ushort, quantised(colour, 0, USHRT_MAX)); break;
    case CLK_SNORM_INT8: STORE(char, quantised(colour, -1, CHAR_MAX)); break;
    case CLK_SNORM_INT16: STORE(short, quantised(colour, -1, SHRT_MAX)); break;
    case CLK_UNORM_SHORT_565: *(global ushort *)pixel = packed(colour, 5, 6); break;
    case CLK_UNORM_SHORT_555: *(global ushort *)pixel = packed(colour, 5, 5); break;
    case CLK_UNORM_INT_101010: *(global uint *)pixel = packed(colour, 10, 10); break;
    }
}

INLINE void store_floats(image_pointer image, uint pixel, float4 colour) {
    if (image->type == CLK_UNORM_INT8) STORE(uchar, quantised(colour, 0, UCHAR_MAX));
    else if (image->type == CLK_FLOAT) STORE(float, colour);
    else store_other_floats(image, pixel, colour);
}

static void store_integers(image_pointer image, uint pixel, int4 colour) {
    switch (image->type) {
    case CLK_UNORM_INT8:
    case CLK_UNSIGNED_INT8: STORE(uchar, CLAMP(as_uint4(colour), (uint4)0, (uint4)UCHAR_MAX)); break;
    case CLK_SNORM_INT8:
    case CLK_SIGNED_INT8: STORE(char, CLAMP(colour, (int4)CHAR_MIN, (int4)CHAR_MAX)); break;
    case CLK_UNORM_INT16:
    case CLK_UNSIGNED_INT16: STORE(ushort, CLAMP(as_uint4(colour), (uint4)0, (uint4)USHRT_MAX)); break;
    case CLK_SNORM_INT16:
    case CLK_SIGNED_INT16: STORE(short, CLAMP(colour, (int4)SHRT_MIN, (int4)SHRT_MAX)); break;
    case CLK_FLOAT:
    case CLK_UNSIGNED_INT32:
    case CLK_SIGNED_INT32: STORE(int, colour); break;
    }
}
