/* Textures of one to three dimensions, as objects and as references. */
#pragma once
#include <type_traits>

#include "../cuda_runtime_api.h"

namespace __vx {

/* A texel's channels: their type and number, and the texel that has as many floats. */
template <class T> struct Texel { typedef T Channel; typedef float Floats; };
#define __VX_TEXEL(name, count)                   \
    template <> struct Texel<name##count> {       \
        typedef decltype(name##count::x) Channel; \
        typedef float##count Floats;              \
    };
#define __VX_TEXELS(name) __VX_TEXEL(name, 1) __VX_TEXEL(name, 2) __VX_TEXEL(name, 4)
__VX_TEXELS(char) __VX_TEXELS(uchar) __VX_TEXELS(short) __VX_TEXELS(ushort) __VX_TEXELS(int) __VX_TEXELS(uint)
__VX_TEXELS(float)

}  // namespace __vx

template <class T> cudaChannelFormatDesc cudaCreateChannelDesc() {
    typedef typename __vx::Texel<T>::Channel Channel;
    int bits = 8 * sizeof(Channel), count = sizeof(T) / sizeof(Channel);
    cudaChannelFormatKind kind = std::is_floating_point<Channel>::value ? cudaChannelFormatKindFloat
                                 : std::is_signed<Channel>::value       ? cudaChannelFormatKindSigned
                                                                        : cudaChannelFormatKindUnsigned;
    cudaChannelFormatDesc format = {bits, bits * (count > 1), bits * (count > 2), bits * (count > 3), kind};
    return format;
}

#define __VX_HALF_CHANNELS(suffix, count)                                                                \
    inline cudaChannelFormatDesc cudaCreateChannelDescHalf##suffix() {                                   \
        int second = 16 * (count > 1), others = 16 * (count > 2);                                        \
        return cudaCreateChannelDesc(16, second, others, others, cudaChannelFormatKindFloat);            \
    }
__VX_HALF_CHANNELS(, 1) __VX_HALF_CHANNELS(1, 1) __VX_HALF_CHANNELS(2, 2) __VX_HALF_CHANNELS(4, 4)

#ifdef __CUDA__
#define __VX_TEXTURE __attribute__((device_builtin_texture_type))
#else
#define __VX_TEXTURE
#endif

template <class T, int dimensions = 1, cudaTextureReadMode mode = cudaReadModeElementType>
struct __VX_TEXTURE texture : textureReference {
    __host__ texture(int is_normalized = 0, cudaTextureFilterMode filter = cudaFilterModePoint,
                     cudaTextureAddressMode addressing = cudaAddressModeClamp)
        : textureReference() {
        normalized = is_normalized, filterMode = filter, channelDesc = cudaCreateChannelDesc<T>(),
        __read_mode = mode;
        addressMode[0] = addressMode[1] = addressMode[2] = addressing;
    }
};

inline cudaError_t cudaBindTexture(size_t *offset, const textureReference &reference, const void *texels,
                                   const cudaChannelFormatDesc &format, size_t size = UINT_MAX) {
    return cudaBindTexture(offset, &reference, texels, &format, size);
}
inline cudaError_t cudaBindTexture(size_t *offset, const textureReference &reference, const void *texels,
                                   size_t size = UINT_MAX) {
    return cudaBindTexture(offset, &reference, texels, &reference.channelDesc, size);
}
inline cudaError_t cudaBindTexture2D(size_t *offset, const textureReference &reference, const void *texels,
                                     const cudaChannelFormatDesc &format, size_t width, size_t height,
                                     size_t pitch) {
    return cudaBindTexture2D(offset, &reference, texels, &format, width, height, pitch);
}
inline cudaError_t cudaBindTexture2D(size_t *offset, const textureReference &reference, const void *texels,
                                     size_t width, size_t height, size_t pitch) {
    return cudaBindTexture2D(offset, &reference, texels, &reference.channelDesc, width, height, pitch);
}
inline cudaError_t cudaBindTextureToArray(const textureReference &reference, cudaArray_const_t array,
                                          const cudaChannelFormatDesc &format) {
    return cudaBindTextureToArray(&reference, array, &format);
}
inline cudaError_t cudaBindTextureToArray(const textureReference &reference, cudaArray_const_t array) {
    return cudaBindTextureToArray(&reference, array, &reference.channelDesc);
}
inline cudaError_t cudaUnbindTexture(const textureReference &reference) {
    return cudaUnbindTexture(&reference);
}

#ifdef __CUDA__
#include "sampling.h"
#endif
