// Arrays, and the copies and fills of three dimensions.
#include <algorithm>

#include "runtime.h"

namespace vortex_cuda {
namespace {

char *place_in(cudaArray_const_t array, size_t x, size_t y, size_t width = 0, size_t height = 1) {
    require(x <= checked(array).pitch && width <= array->pitch - x);
    require(y < array->height && height <= array->height - y);
    return array->texels + y * array->pitch + x;
}

// One end of a copy in three dimensions. Its places count texels in an array, and bytes in other memory.
class Box {
public:
    Box(cudaArray_const_t array, cudaPitchedPtr memory, cudaPos start, cudaExtent bytes) : start_(start) {
        require(!array != !memory.ptr);
        if (array) {
            start_.x *= texel_bytes(&checked(array).format);
            require(start.z < array->depth && bytes.depth <= array->depth - start.z);
            place_in(array, start_.x, start.y, bytes.width, bytes.height);
            memory = {array->texels, array->pitch, array->width, array->height};
        }
        bool is_flat = bytes.depth <= 1;
        require(bytes.width <= memory.pitch, cudaErrorInvalidPitchValue);
        require(is_flat || bytes.height <= memory.ysize, cudaErrorInvalidPitchValue);
        fits = start_.x <= memory.pitch - bytes.width &&
               ((is_flat && !memory.ysize) || start.y + bytes.height <= memory.ysize);
        first_ = static_cast<char *>(memory.ptr), pitch = memory.pitch, rows_ = memory.ysize;
    }

    char *slice(size_t z) const { return first_ + ((start_.z + z) * rows_ + start_.y) * pitch + start_.x; }

    size_t pitch;
    // Whether it lies within its memory. A bad pitch at either end is reported first.
    bool fits;

private:
    char *first_;
    size_t rows_;
    cudaPos start_;
};

}  // namespace

size_t texel_bytes(const cudaChannelFormatDesc *format) {
    require(format);
    int bits = format->x, all = format->x + format->y + format->z + format->w;
    bool known = bits == 16 || bits == 32 || (bits == 8 && format->f != cudaChannelFormatKindFloat);
    known = known && unsigned(format->f) < cudaChannelFormatKindNone;
    require(known && (all == bits || all == 2 * bits || all == 4 * bits), cudaErrorInvalidChannelDescriptor);
    return all / 8;
}

const cudaArray &checked(cudaArray_const_t array) {
    require(gpu().arrays.count(array), cudaErrorInvalidResourceHandle);
    return *array;
}

}  // namespace vortex_cuda

cudaError_t cudaMalloc3DArray(cudaArray_t *array, const cudaChannelFormatDesc *format, cudaExtent size,
                              unsigned) {
    return entry([&] {
        require(array && size.width && std::max({size.width, size.height, size.depth}) <= INT_MAX);
        size_t pitch = size.width * texel_bytes(format);
        size_t height = std::max<size_t>(size.height, 1), depth = std::max<size_t>(size.depth, 1);
        require(height * depth <= UINT_MAX / pitch, cudaErrorMemoryAllocation);
        char *texels = static_cast<char *>(allocate(pitch * height * depth, cudaMemoryTypeDevice));
        gpu().arrays.insert(*array = new cudaArray{texels, *format, size.width, height, depth, pitch});
    });
}

cudaError_t cudaMallocArray(cudaArray_t *array, const cudaChannelFormatDesc *format, size_t width,
                            size_t height, unsigned flags) {
    return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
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

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t size,
                              cudaMemcpyKind kind) {
    return entry([&] { copy(place_in(to, x, y), from, size, kind); });
}

cudaError_t cudaMemcpyFromArray(void *to, cudaArray_const_t from, size_t x, size_t y, size_t size,
                                cudaMemcpyKind kind) {
    return entry([&] { copy(to, place_in(from, x, y), size, kind); });
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
    return entry([&] {
        copy(place_in(to, x, y, width, height), checked(to).pitch, from, pitch, width, height, kind);
    });
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
                                     size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t) {
    return cudaMemcpy2DToArray(to, x, y, from, pitch, width, height, kind);
}

cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_const_t from, size_t x, size_t y,
                                  size_t width, size_t height, cudaMemcpyKind kind) {
    return entry([&] {
        copy(to, pitch, place_in(from, x, y, width, height), checked(from).pitch, width, height, kind);
    });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr *memory, cudaExtent size) {
    if (!memory || size.height > INT_MAX || size.depth > INT_MAX) return entry([] { require(false); });
    memory->xsize = size.width, memory->ysize = size.height;
    return cudaMallocPitch(&memory->ptr, &memory->pitch, size.width, size.height * size.depth);
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms *request, cudaStream_t stream) {
    return entry([&] {
        require(request);
        gpu().check_stream(stream);
        cudaExtent size = request->extent;
        if (cudaArray_t array = request->srcArray ? request->srcArray : request->dstArray)
            size.width *= texel_bytes(&checked(array).format);
        Box from(request->srcArray, request->srcPtr, request->srcPos, size);
        Box to(request->dstArray, request->dstPtr, request->dstPos, size);
        require(from.fits && to.fits);
        for (size_t z = 0; z < size.depth; z++)
            copy(to.slice(z), to.pitch, from.slice(z), from.pitch, size.width, size.height, request->kind);
    });
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr memory, int byte, cudaExtent size, cudaStream_t stream) {
    return entry([&] {
        Box to(nullptr, memory, {}, size);
        require(to.fits);
        for (size_t z = 0; z < size.depth; z++) {
            cudaError_t error =
                cudaMemset2DAsync(to.slice(z), to.pitch, byte, size.width, size.height, stream);
            require(!error, error);
        }
    });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms *request) { return cudaMemcpy3DAsync(request, nullptr); }

cudaError_t cudaMemset3D(cudaPitchedPtr memory, int byte, cudaExtent size) {
    return cudaMemset3DAsync(memory, byte, size, nullptr);
}
