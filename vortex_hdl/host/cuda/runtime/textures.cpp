// The records through which kernels read arrays and plain memory as textures. Each holds an OpenCL image.
#include <algorithm>
#include <cstring>

#include "../../../firmware/opencl/builtins/image_descriptor.h"
#include "runtime.h"

namespace vortex_cuda {
namespace {

// OpenCL's numbers for the channel types that are read as floats, and for the parts of a sampler.
enum : unsigned { SNORM_INT8 = 0x10D0, SNORM_INT16, UNORM_INT8, UNORM_INT16, HALF_FLOAT = 0x10DD, FLOAT };
enum : unsigned { NORMALIZED_COORDS = 1, CLAMP_TO_EDGE = 2, CLAMP = 4, REPEAT = 6, MIRRORED_REPEAT = 8 };

// A size that reaches beyond the allocation is cut, as the default size of cudaBindTexture must be.
cudaArray texels_of(const cudaResourceDesc &resource) {
    if (resource.resType == cudaResourceTypeArray) return checked(resource.res.array.array);
    auto rows = resource.res.pitch2D;
    if (resource.resType == cudaResourceTypeLinear) {
        auto &line = resource.res.linear;
        rows = {line.devPtr, line.desc, line.sizeInBytes / texel_bytes(&line.desc), 1, 0};
    }
    size_t bytes = texel_bytes(&rows.desc);
    char *first = static_cast<char *>(rows.devPtr);
    Allocation *allocation = allocation_at(first);
    require(allocation && gpu().window.holds(first));
    size_t room = allocation->pointer + allocation->size - first;
    if (!rows.pitchInBytes) rows.width = std::min(rows.width, room / bytes);
    require(rows.height && std::max({rows.height, rows.width, rows.pitchInBytes}) <= INT_MAX);
    require((rows.height - 1) * rows.pitchInBytes + rows.width * bytes <= room);
    return {first, rows.desc, rows.width, rows.height, 1, rows.pitchInBytes};
}

image_descriptor image_of(const cudaArray &array) {
    unsigned bytes = texel_bytes(&array.format), channel_bytes = array.format.x / 8;
    image_descriptor image{
        unsigned(device_address(array.texels)), {int(array.width), int(array.height), int(array.depth)},
        {bytes, unsigned(array.pitch), unsigned(array.pitch * array.height)}};
    if (array.format.f == cudaChannelFormatKindFloat) image.type = channel_bytes == 2 ? HALF_FLOAT : FLOAT;
    else if (array.format.f == cudaChannelFormatKindSigned) image.type = SNORM_INT8 + (channel_bytes > 1);
    else image.type = UNORM_INT8 + (channel_bytes > 1);
    for (unsigned channel = 0; channel < 4; channel++)
        image.offset[channel] = channel * channel_bytes % bytes;
    return image;
}

__vx_texture record_of(const cudaResourceDesc &resource, const cudaTextureDesc &sampling) {
    cudaArray array = texels_of(resource);
    bool is_float = array.format.f == cudaChannelFormatKindFloat, is_short = array.format.x < 32;
    bool normalizes = !is_float && sampling.readMode == cudaReadModeNormalizedFloat;
    require(!normalizes || is_short, cudaErrorInvalidNormSetting);

    __vx_texture record{};
    record.converts = normalizes || (is_float && is_short);
    record.filters = sampling.filterMode != cudaFilterModePoint;
    require(!record.filters || is_float || normalizes, cudaErrorInvalidFilterSetting);
    for (int axis = 0; axis < 3; axis++) {
        const unsigned modes[] = {REPEAT, CLAMP_TO_EDGE, MIRRORED_REPEAT, CLAMP};
        // A program need not set the modes of axes that it lacks.
        unsigned mode = modes[sampling.addressMode[axis] & 3];
        record.sampler |= (mode | (sampling.normalizedCoords ? NORMALIZED_COORDS : 0)) << 8 * axis;
    }
    image_descriptor image = image_of(array);
    static_assert(sizeof image <= sizeof record.image);
    memcpy(record.image, &image, sizeof image);
    return record;
}

cudaError_t bind_reference(size_t *offset, const textureReference *reference,
                           const std::function<void(cudaResourceDesc &)> &fill) {
    return entry([&] {
        require(reference, cudaErrorInvalidTexture);
        cudaResourceDesc resource{};
        fill(resource);
        cudaTextureDesc sampling{{}, reference->filterMode, reference->__read_mode};
        std::copy_n(reference->addressMode, 3, sampling.addressMode);
        sampling.normalizedCoords = reference->normalized;
        __vx_texture record = record_of(resource, sampling);
        copy(find_variable(reference).pointer, &record, sizeof record, cudaMemcpyHostToDevice);
        if (offset) *offset = 0;
    });
}

}  // namespace
}  // namespace vortex_cuda

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
    return {x, y, z, w, kind};
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *object, const cudaResourceDesc *resource,
                                    const cudaTextureDesc *sampling, const cudaResourceViewDesc *view) {
    return entry([&] {
        require(object && resource && sampling && !view);
        __vx_texture record = record_of(*resource, *sampling);
        void *place = allocate(sizeof record, cudaMemoryTypeDevice);
        copy(place, &record, sizeof record, cudaMemcpyHostToDevice);
        *object = reinterpret_cast<uintptr_t>(place);
    });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object) {
    return cudaFree(reinterpret_cast<void *>(object));
}

cudaError_t cudaBindTexture(size_t *offset, const textureReference *reference, const void *texels,
                            const cudaChannelFormatDesc *format, size_t size) {
    return bind_reference(offset, reference, [&](cudaResourceDesc &resource) {
        require(format);
        resource.resType = cudaResourceTypeLinear;
        resource.res.linear = {const_cast<void *>(texels), *format, size};
    });
}

cudaError_t cudaBindTexture2D(size_t *offset, const textureReference *reference, const void *texels,
                              const cudaChannelFormatDesc *format, size_t width, size_t height,
                              size_t pitch) {
    return bind_reference(offset, reference, [&](cudaResourceDesc &resource) {
        require(format);
        resource.resType = cudaResourceTypePitch2D;
        resource.res.pitch2D = {const_cast<void *>(texels), *format, width, height, pitch};
    });
}

cudaError_t cudaBindTextureToArray(const textureReference *reference, cudaArray_const_t array,
                                   const cudaChannelFormatDesc *) {
    return bind_reference(nullptr, reference, [&](cudaResourceDesc &resource) {
        resource.resType = cudaResourceTypeArray;
        resource.res.array.array = const_cast<cudaArray_t>(array);
    });
}

cudaError_t cudaUnbindTexture(const textureReference *reference) {
    return entry([&] {
        __vx_texture nothing{};
        copy(find_variable(reference).pointer, &nothing, sizeof nothing, cudaMemcpyHostToDevice);
    });
}
