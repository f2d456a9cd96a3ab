/* How a kernel reads a texture. OpenCL's images find and filter the texels, and convert them to floats.
 *
 * A texel that needs neither of the last two is loaded here, as the type that the kernel asks for.
 */
#pragma once
#include "atomics.h"

namespace __vx {

typedef float Four __attribute__((ext_vector_type(4)));

/* In the firmware's texture.cl. */
__device__ unsigned texture_place(unsigned image, int index) __asm__("_Z13texture_placeji");
__device__ unsigned texture_place(unsigned, unsigned, Four, int) __asm__("_Z13texture_placejjDv4_fi");
__device__ Four texture_floats(unsigned image, unsigned place) __asm__("_Z14texture_floatsjj");
__device__ Four texture_filtered(unsigned, unsigned, Four, int) __asm__("_Z16texture_filteredjjDv4_fi");

__VX_DEVICE unsigned image_of(const __vx_texture &texture) { return size_t(&texture); }

template <class T> __VX_DEVICE T narrowed(Four floats) {
    T value = T();
    __builtin_memcpy(&value, &floats, sizeof value < sizeof floats ? sizeof value : sizeof floats);
    return value;
}

template <class T> struct HasFloats : std::is_same<typename Texel<T>::Channel, float> {};

template <class T> __VX_DEVICE T texel(const __vx_texture &texture, unsigned place, bool converts) {
    if (!place) return T();
    if (HasFloats<T>::value && converts) return narrowed<T>(texture_floats(image_of(texture), place));
    return *(const T *)size_t(place);
}

template <class T> __VX_DEVICE T fetch(const __vx_texture &texture, bool converts, int index) {
    return texel<T>(texture, texture_place(image_of(texture), index), converts);
}

template <class T> __VX_DEVICE T sample(const __vx_texture &texture, bool converts, Four at, int axes) {
    unsigned image = image_of(texture);
    if (HasFloats<T>::value && texture.filters)
        return narrowed<T>(texture_filtered(image, texture.sampler, at, axes));
    return texel<T>(texture, texture_place(image, texture.sampler, at, axes), converts);
}

template <class T, cudaTextureReadMode mode>
using Read = typename std::conditional<mode == cudaReadModeElementType, T, typename Texel<T>::Floats>::type;

}  // namespace __vx

#define __VX_TEXTURE_READ(name, dimensions, parameters, function, ...)                               \
    template <class Stored, cudaTextureReadMode mode, class T = __vx::Read<Stored, mode>>            \
    __VX_DEVICE T name(const texture<Stored, dimensions, mode> &reference, __VX_UNWRAP parameters) { \
        return __vx::function<T>(reference.__bound, reference.__bound.converts, __VA_ARGS__);        \
    }                                                                                                \
    template <class T> __VX_DEVICE T name(cudaTextureObject_t object, __VX_UNWRAP parameters) {      \
        const __vx_texture &texture = *(const __vx_texture *)object;                                 \
        return __vx::function<T>(texture, texture.converts, __VA_ARGS__);                            \
    }                                                                                                \
    template <class T> __VX_DEVICE void name(T *texel, cudaTextureObject_t object, __VX_UNWRAP parameters) { \
        const __vx_texture &texture = *(const __vx_texture *)object;                                 \
        *texel = __vx::function<T>(texture, texture.converts, __VA_ARGS__);                          \
    }

__VX_TEXTURE_READ(tex1Dfetch, 1, (int x), fetch, x)
__VX_TEXTURE_READ(tex1D, 1, (float x), sample, __vx::Four{x}, 1)
__VX_TEXTURE_READ(tex2D, 2, (float x, float y), sample, __vx::Four{x, y}, 2)
__VX_TEXTURE_READ(tex3D, 3, (float x, float y, float z), sample, __vx::Four{x, y, z}, 3)
