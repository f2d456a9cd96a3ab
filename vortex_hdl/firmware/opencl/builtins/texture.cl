// CUDA's textures, which are images. host/cuda/include/vortex/sampling.h declares these.

// A texture's sampler has a byte of CLK_ bits for each axis, since each has an addressing mode of its own.
#define ALONG(axis, sampler) ((sampler) >> 8 * (axis))
#include "image_sampling.h"

// The address of the texel at a point, or 0 for the border.
BUILTIN uint texture_place(uint image, uint sampler, float4 coordinates, int axes) {
    int4 place = nearest((image_pointer)image, sampler, coordinates, axes);
    return pixel_at((image_pointer)image, sampler, place, axes, false);
}

BUILTIN uint texture_place(uint image, int index) {
    return pixel_at((image_pointer)image, CLK_ADDRESS_CLAMP, index, 1, false);
}

BUILTIN float4 texture_floats(uint image, uint place) { return load_floats((image_pointer)image, place); }

BUILTIN float4 texture_filtered(uint image, uint sampler, float4 coordinates, int axes) {
    return filtered((image_pointer)image, sampler, coordinates, axes, false);
}
