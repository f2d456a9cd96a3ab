// Addressing and filtering, for an image of any kind. A sampler is its CLK_ bits.
//
// The first `axes` coordinates are a place in the image. If it is `layered`, the next one picks a layer.
// Both are constants wherever these functions are inlined, and so, as a rule, is the sampler.

#pragma once

#include "image_pixels.h"

// The specification gives the order in which coordinates are rounded.
#pragma OPENCL FP_CONTRACT OFF

#define EACH_AXIS(count) _Pragma("unroll") for (int axis = 0; axis < (count); axis++)

// The sampler that holds for one axis. In OpenCL all have the same.
#ifndef ALONG
#define ALONG(axis, sampler) (sampler)
#endif

// No pixel has this address. It stands for the border, whose stored channels are all 0.
#define BORDER 0

INLINE uint addressing(uint sampler) { return sampler & 0xE; }

// A coordinate in pixels. Repetition leaves it within the image.
INLINE float position(float coordinate, int size, uint sampler) {
    if (!(sampler & CLK_NORMALIZED_COORDS_TRUE)) return coordinate;
    if (addressing(sampler) == CLK_ADDRESS_REPEAT) coordinate -= __builtin_elementwise_floor(coordinate);
    if (addressing(sampler) == CLK_ADDRESS_MIRRORED_REPEAT)
        coordinate = __builtin_fabsf(coordinate - 2.0f * __builtin_elementwise_roundeven(0.5f * coordinate));
    return coordinate * size;
}

// The index that stands for one that may lie outside the image, or -1 for the border.
INLINE int addressed(int index, int size, uint sampler) {
    if (addressing(sampler) == CLK_ADDRESS_CLAMP) return (uint)index < size ? index : -1;
    // Repetition has left the index at most one pixel outside.
    if (addressing(sampler) == CLK_ADDRESS_REPEAT && sampler & CLK_NORMALIZED_COORDS_TRUE)
        return index < 0 ? size - 1 : index < size ? index : 0;
    return CLAMP(index, 0, size - 1);
}

INLINE uint layer_start(image_pointer image, int layer, int axes, bool layered) {
    return image->pixels + (layered ? CLAMP(layer, 0, image->size[axes] - 1) * image->pitch[axes] : 0);
}

INLINE uint pixel_at(image_pointer image, uint sampler, int4 place, int axes, bool layered) {
    uint pixel = layer_start(image, place[axes], axes, layered);
    int signs = 0;
    EACH_AXIS(axes) {
        int index = addressed(place[axis], image->size[axis], ALONG(axis, sampler));
        pixel += index * image->pitch[axis];
        if (addressing(ALONG(axis, sampler)) == CLK_ADDRESS_CLAMP) signs |= index;
    }
    return signs < 0 ? BORDER : pixel;
}

INLINE int4 nearest(image_pointer image, uint sampler, float4 coordinates, int axes) {
    int4 place = (int)__builtin_elementwise_roundeven(coordinates[axes]);
    EACH_AXIS(axes) {
        float in_pixels = position(coordinates[axis], image->size[axis], ALONG(axis, sampler));
        place[axis] = (int)__builtin_elementwise_floor(in_pixels);
    }
    return place;
}

INLINE bool is_border(uint pixel, uint sampler) {
    return addressing(sampler) == CLK_ADDRESS_CLAMP && pixel == BORDER;
}

// The weighted sum of the 2, 4 or 8 pixels around a point.
INLINE float4 filtered(image_pointer image, uint sampler, float4 coordinates, int axes, bool layered) {
    // For each axis, the offsets and the weights of the pixels before and after the point.
    int2 offsets[3];
    float2 weights[3];
    EACH_AXIS(axes) {
        int size = image->size[axis];
        uint along = ALONG(axis, sampler);
        float from_centre = position(coordinates[axis], size, along) - 0.5f;
        // Further out nothing changes, and the index would overflow.
        from_centre = __builtin_fminf(__builtin_fmaxf(from_centre, -0x1p30f), 0x1p30f);
        int before = (int)__builtin_elementwise_floor(from_centre);
        float fraction = from_centre - before;
        int2 indices = (int2)(addressed(before, size, along), addressed(before + 1, size, along));
        offsets[axis] = indices * (int)image->pitch[axis];
        weights[axis] = (float2)(1.0f - fraction, fraction);
        if (addressing(along) == CLK_ADDRESS_CLAMP) weights[axis] = indices < 0 ? 0.0f : weights[axis];
    }
    uint start = layer_start(image, (int)__builtin_elementwise_roundeven(coordinates[axes]), axes, layered);
    float4 sum = 0.0f;
    _Pragma("nounroll") for (int row = 0; row < 1 << axes; row += 2) {
        int2 offset = offsets[0];
        float2 weight = weights[0];
        _Pragma("unroll") for (int axis = 1; axis < axes; axis++) {
            offset += row >> axis & 1 ? offsets[axis].y : offsets[axis].x;
            weight *= row >> axis & 1 ? weights[axis].y : weights[axis].x;
        }
        // What has no weight is not loaded: it may be the border, or hold an infinity or a NaN.
        _Pragma("unroll") for (int side = 0; side < 2; side++) {
            if (!(weight[side] > 0)) continue;
            float4 colour = load_floats(image, start + offset[side]);
            sum = __builtin_elementwise_fma((float4)weight[side], colour, sum);
        }
    }
    return sum;
}

INLINE float4 completed_floats(image_pointer image, float4 colour) {
    return as_float4(completed(image, as_int4(colour), as_int(1.0f)));
}

INLINE float4 read_floats(image_pointer image, uint sampler, int4 place, int axes, bool layered) {
    uint pixel = pixel_at(image, sampler, place, axes, layered);
    return completed_floats(image, is_border(pixel, sampler) ? 0.0f : load_floats(image, pixel));
}

INLINE int4 read_integers(image_pointer image, uint sampler, int4 place, int axes, bool layered) {
    uint pixel = pixel_at(image, sampler, place, axes, layered);
    return completed(image, is_border(pixel, sampler) ? 0 : load_integers(image, pixel), 1);
}

INLINE float4 sample_floats(image_pointer image, uint sampler, float4 coordinates, int axes, bool layered) {
    if (sampler & CLK_FILTER_LINEAR)
        return completed_floats(image, filtered(image, sampler, coordinates, axes, layered));
    return read_floats(image, sampler, nearest(image, sampler, coordinates, axes), axes, layered);
}

// Integers are never filtered.
INLINE int4 sample_integers(image_pointer image, uint sampler, float4 coordinates, int axes, bool layered) {
    return read_integers(image, sampler, nearest(image, sampler, coordinates, axes), axes, layered);
}

// OpenCL leaves a write outside the image undefined. As on other GPUs, it is dropped.
INLINE uint pixel_to_write(image_pointer image, int4 place, int axes, bool layered) {
    uint pixel = layer_start(image, place[axes], axes, layered);
    EACH_AXIS(axes) {
        if ((uint)place[axis] >= image->size[axis]) return BORDER;
        pixel += place[axis] * image->pitch[axis];
    }
    return pixel;
}

INLINE void write_floats(image_pointer image, int4 place, float4 colour, int axes, bool layered) {
    uint pixel = pixel_to_write(image, place, axes, layered);
    if (pixel != BORDER) store_floats(image, pixel, colour);
}

INLINE void write_integers(image_pointer image, int4 place, int4 colour, int axes, bool layered) {
    uint pixel = pixel_to_write(image, place, axes, layered);
    if (pixel != BORDER) store_integers(image, pixel, colour);
}
