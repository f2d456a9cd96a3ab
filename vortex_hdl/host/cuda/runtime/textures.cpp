// Arrays, and the records through which kernels read them and plain memory as textures.
#include <algorithm>

#include "runtime.h"

// Its rows follow one another with no gap.
struct cudaArray {
    char *texels;
    cudaChannelFormatDesc format;
    size_t width, height, pitch;
};

namespace vortex_cuda {
namespace {

size_t texel_bytes(const cudaChannelFormatDesc *format) {
    require(format);
    int bits = format->x, all = format->x + format->y + format->z + format->w;
    bool known = format->f == cudaChannelFormatKindFloat ? bits == 32 : bits == 8 || bits == 16 || bits == 32;
    require(known && (all == bits || all == 2 * bits || all == 4 * bits), cudaErrorInvalidChannelDescriptor);
    return all / 8;
}

const cudaArray &checked(cudaArray_const_t array) {
    require(gpu().arrays.count(array), cudaErrorInvalidResourceHandle);
    return *array;
}

char *place_in(cudaArray_const_t array, size_t x, size_t y, size_t width = 0) {
    require(x <= checked(array).pitch && width <= array->pitch - x && y < array->height);
    return array->texels + y * array->pitch + x;
}

// A size that reaches beyond the allocation is cut, as the default size of cudaBindTexture must be.
__vx_texture record_of(const cudaResourceDesc &resource, cudaTextureDesc sampling) {
    auto rows = resource.res.pitch2D;
    if (resource.resType == cudaResourceTypeArray) {
        const cudaArray &array = checked(resource.res.array.array);
        rows = {array.texels, array.format, array.width, array.height, array.pitch};
    } else if (resource.resType == cudaResourceTypeLinear) {
        auto &line = resource.res.linear;
        rows = {line.devPtr, line.desc, line.sizeInBytes / texel_bytes(&line.desc), 1, 0};
    }
    size_t bytes = texel_bytes(&rows.desc);
    Allocation *allocation = allocation_at(rows.devPtr);
    require(allocation && gpu().window.holds(rows.devPtr));
    size_t room = allocation->pointer + allocation->size - static_cast<char *>(rows.devPtr);
    if (!rows.pitchInBytes) rows.width = std::min(rows.width, room / bytes);
    require(rows.height && rows.height <= INT_MAX && rows.width <= INT_MAX && rows.pitchInBytes <= INT_MAX);
    require((rows.height - 1) * rows.pitchInBytes + rows.width * bytes <= room);

    bool is_float = rows.desc.f == cudaChannelFormatKindFloat;
    if (is_float) sampling.readMode = cudaReadModeElementType;
    bool normalizes = sampling.readMode == cudaReadModeNormalizedFloat;
    require(!normalizes || rows.desc.x < 32, cudaErrorInvalidNormSetting);
    require(sampling.filterMode == cudaFilterModePoint || is_float || normalizes, cudaErrorInvalidFilterSetting);
    return {static_cast<char *>(rows.devPtr), {int(rows.width), int(rows.height)}, unsigned(rows.pitchInBytes),
            unsigned(bytes), unsigned(rows.desc.x / 8), rows.desc.f, sampling};
}

cudaError_t bind_reference(size_t *offset, const textureReference *reference, const std::function<void(cudaResourceDesc &)> &fill) {
    return entry([&] {
        require(reference, cudaErrorInvalidTexture);
        const cudaTextureAddressMode *modes = reference->addressMode;
        cudaResourceDesc resource{};
        fill(resource);
        __vx_texture record = record_of(
            resource, {{modes[0], modes[1], modes[2]}, reference->filterMode, reference->__read_mode, reference->normalized});
        copy(find_variable(reference).pointer, &record, sizeof record, cudaMemcpyHostToDevice);
        if (offset) *offset = 0;
    });
}

}  // namespace
}  // namespace vortex_cuda

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
    return {x, y, z, w, kind};
}

cudaError_t cudaMallocArray(cudaArray_t *array, const cudaChannelFormatDesc *format, size_t width, size_t height, unsigned) {
    return entry([&] {
        require(array && width && width <= INT_MAX && height <= INT_MAX);
        size_t pitch = width * texel_bytes(format), rows = std::max<size_t>(height, 1);
        char *texels = static_cast<char *>(allocate(pitch * rows, cudaMemoryTypeDevice));
        gpu().arrays.insert(*array = new cudaArray{texels, *format, width, rows, pitch});
    });
}

cudaError_t cudaFreeArray(cudaArray_t array) {
    return entry([&] {
        gpu().synchronise();
        if (!array) return;
        release(checked(array).texels);
        gpu().arrays.erase(array);
        delete array;
    });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc *format, cudaArray_const_t array) {
    return entry([&] {
        require(format);
        *format = checked(array).format;
    });
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t size, cudaMemcpyKind kind) {
    return entry([&] { copy(place_in(to, x, y), from, size, kind); });
}

cudaError_t cudaMemcpyFromArray(void *to, cudaArray_const_t from, size_t x, size_t y, size_t size, cudaMemcpyKind kind) {
    return entry([&] { copy(to, place_in(from, x, y), size, kind); });
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch, size_t width,
                                size_t height, cudaMemcpyKind kind) {
    return entry([&] { copy(place_in(to, x, y, width), checked(to).pitch, from, pitch, width, height, kind); });
}

cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
                                  size_t height, cudaMemcpyKind kind) {
    return entry([&] { copy(to, pitch, place_in(from, x, y, width), checked(from).pitch, width, height, kind); });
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

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object) { return cudaFree(reinterpret_cast<void *>(object)); }

cudaError_t cudaBindTexture(size_t *offset, const textureReference *reference, const void *texels,
                            const cudaChannelFormatDesc *format, size_t size) {
    return bind_reference(offset, reference, [&](cudaResourceDesc &resource) {
        require(format);
        resource.resType = cudaResourceTypeLinear;
        resource.res.linear = {const_cast<void *>(texels), *format, size};
    });
}

cudaError_t cudaBindTexture2D(size_t *offset, const textureReference *reference, const void *texels,
                              const cudaChannelFormatDesc *format, size_t width, size_t height, size_t pitch) {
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
