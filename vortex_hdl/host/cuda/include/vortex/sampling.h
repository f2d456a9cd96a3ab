/* How a kernel reads a texture. The type that it asks for says what the texels are, unless it asks for floats. */
#pragma once
#include "math.h"

namespace __vx {

__VX_DEVICE float normalized_channel(const __vx_texture &texture, const char *at) {
    bool is_signed = texture.kind == cudaChannelFormatKindSigned;
    if (texture.channel_bytes == 1) return is_signed ? fmaxf(*(const signed char *)at / 127.f, -1) : (unsigned char)*at / 255.f;
    return is_signed ? fmaxf(*(const short *)at / 32767.f, -1) : *(const unsigned short *)at / 65535.f;
}

/* Outside the texture it is zero. */
template <class T> __VX_DEVICE T texel(const __vx_texture &texture, int x, int y, cudaTextureReadMode mode) {
    typedef typename Texel<T>::Channel Channel;
    T value = T();
    if (unsigned(x) >= unsigned(texture.size[0]) || (y && unsigned(y) >= unsigned(texture.size[1]))) return value;
    const char *row = texture.texels + y * texture.pitch;
    if (!std::is_same<Channel, float>::value || mode == cudaReadModeElementType) return ((const T *)row)[x];
    for (unsigned channel = 0; channel < sizeof(T) / sizeof(Channel); channel++)
        ((Channel *)&value)[channel] = normalized_channel(texture, row + x * texture.texel_bytes + channel * texture.channel_bytes);
    return value;
}

/* The index that stands for one that may lie outside. Only normalized coordinates repeat. */
__VX_DEVICE int addressed(const __vx_texture &texture, int axis, int index) {
    int size = texture.size[axis];
    cudaTextureAddressMode mode = texture.sampling.addressMode[axis];
    if (unsigned(index) < unsigned(size) || mode == cudaAddressModeBorder || !size) return index;
    if (mode == cudaAddressModeClamp || !texture.sampling.normalizedCoords) return index < 0 ? 0 : size - 1;
    int period = mode == cudaAddressModeWrap ? size : 2 * size, phase = (index % period + period) % period;
    return phase < size ? phase : period - 1 - phase;
}

__VX_DEVICE int floor_of(float x) { return __float2int_rd(fminf(fmaxf(x, -1e9f), 1e9f)); }

template <class T, int axes> __VX_DEVICE T sample(const __vx_texture &texture, float x, float y, cudaTextureReadMode mode) {
    auto at = [&](int column, int row) {
        return texel<T>(texture, addressed(texture, 0, column), axes > 1 ? addressed(texture, 1, row) : 0, mode);
    };
    if (texture.sampling.normalizedCoords) x *= texture.size[0], y *= texture.size[1];
    if (!std::is_same<typename Texel<T>::Channel, float>::value || texture.sampling.filterMode == cudaFilterModePoint)
        return at(floor_of(x), floor_of(y));

    int column = floor_of(x -= 0.5f), row = floor_of(y -= 0.5f);
    T sum = T();
#pragma nounroll
    for (int corner = 0; corner < 2 * axes; corner++) {
        float weight = corner & 1 ? x - column : 1 - (x - column);
        if (axes > 1) weight *= corner & 2 ? y - row : 1 - (y - row);
        T value = at(column + (corner & 1), row + (corner >> 1));
        for (unsigned channel = 0; channel < sizeof(T) / sizeof(float); channel++)
            ((float *)&sum)[channel] += weight * ((float *)&value)[channel];
    }
    return sum;
}

template <class T, cudaTextureReadMode mode>
using Read = typename std::conditional<mode == cudaReadModeElementType, T, typename Texel<T>::Floats>::type;

}  // namespace __vx

#define __VX_TEXTURE_READ(name, dimensions, parameters, ...)                                                   \
    template <class Stored, cudaTextureReadMode mode, class T = __vx::Read<Stored, mode>>                      \
    __VX_DEVICE T name(const texture<Stored, dimensions, mode> &reference, __VX_UNWRAP parameters) {           \
        const __vx_texture &texture = reference.__bound;                                                       \
        return __VA_ARGS__;                                                                                    \
    }                                                                                                          \
    template <class T> __VX_DEVICE T name(cudaTextureObject_t object, __VX_UNWRAP parameters) {                \
        const __vx_texture &texture = *(const __vx_texture *)object;                                           \
        cudaTextureReadMode mode = texture.sampling.readMode;                                                  \
        return __VA_ARGS__;                                                                                    \
    }

__VX_TEXTURE_READ(tex1Dfetch, 1, (int x), __vx::texel<T>(texture, x, 0, mode))
__VX_TEXTURE_READ(tex1D, 1, (float x), __vx::sample<T, 1>(texture, x, 0, mode))
__VX_TEXTURE_READ(tex2D, 2, (float x, float y), __vx::sample<T, 2>(texture, x, y, mode))
