// Textures, against the formulas of CUDA's programming guide. NVIDIA's weights have 8 bits.
#include <cuda_fp16.h>

#include "check.cuh"

template <class T> cudaArray_t array_of(const T *texels, cudaChannelFormatDesc format, cudaExtent size) {
    cudaMemcpy3DParms request = {};
    EXPECT(cudaSuccess, cudaMalloc3DArray(&request.dstArray, &format, size));
    request.extent = make_cudaExtent(size.width, max(size.height, size_t(1)), max(size.depth, size_t(1)));
    request.srcPtr = make_cudaPitchedPtr((void *)texels, sizeof(T) * size.width, size.width, size.height);
    request.kind = cudaMemcpyHostToDevice;
    EXPECT(cudaSuccess, cudaMemcpy3D(&request));
    return request.dstArray;
}

cudaTextureObject_t object_of(cudaArray_t array, cudaTextureDesc sampling) {
    cudaResourceDesc resource{cudaResourceTypeArray};
    resource.res.array.array = array;
    cudaTextureObject_t object;
    EXPECT(cudaSuccess, cudaCreateTextureObject(&object, &resource, &sampling, nullptr));
    return object;
}

// The index that stands for another, or -1 for the border.
__device__ int addressed(int index, int size, cudaTextureAddressMode mode) {
    int phase = (index + 8 * size) % (2 * size);
    if (mode == cudaAddressModeWrap) return phase % size;
    if (mode == cudaAddressModeMirror) return min(phase, 2 * size - 1 - phase);
    return mode == cudaAddressModeClamp ? min(max(index, 0), size - 1) : index < size ? max(index, -1) : -1;
}

// The texture is 3 by 2, and counts from 1.
__global__ void sample(cudaTextureObject_t plane, cudaTextureDesc how) {
    auto texel = [&](float x, float y) {
        int column = addressed(floorf(x), 3, how.addressMode[0]);
        int row = addressed(floorf(y), 2, how.addressMode[1]);
        return column < 0 || row < 0 ? 0.f : 1 + column + 3 * row;
    };
    float x = threadIdx.x * 1.25f - 4.125f, y = threadIdx.y * .75f - 2.375f, wanted = texel(x, y);
    if (how.filterMode == cudaFilterModeLinear) {
        float a = x - .5f - floorf(x - .5f), b = y - .5f - floorf(y - .5f);
        wanted = (1 - b) * ((1 - a) * texel(x - .5f, y - .5f) + a * texel(x + .5f, y - .5f)) +
                 b * ((1 - a) * texel(x - .5f, y + .5f) + a * texel(x + .5f, y + .5f));
    }
    if (how.normalizedCoords) x /= 3, y /= 2;
    CHECK(fabsf(tex2D<float>(plane, x, y) - wanted) < .04f);
}

void addressing() {
    float counting[] = {1, 2, 3, 4, 5, 6};
    cudaArray_t array = array_of(counting, cudaCreateChannelDesc<float>(), make_cudaExtent(3, 2, 0));
    for (int choice = 0; choice < 10; choice++) {
        cudaTextureDesc how = {};
        how.filterMode = cudaTextureFilterMode(choice % 2), how.normalizedCoords = choice < 8;
        for (int axis : {0, 1}) {
            int mode = choice < 8 ? (choice / 2 + axis) % 4 : 1 + 2 * axis;
            how.addressMode[axis] = cudaTextureAddressMode(mode);
        }
        RUN(sample<<<1, dim3(9, 9)>>>(object_of(array, how), how));
    }
}

__global__ void formats(cudaTextureObject_t shades, cudaTextureObject_t halves, cudaTextureObject_t cube,
                        cudaTextureObject_t line) {
    float2 shade = tex1D<float2>(shades, 1.5f);
    CHECK(shade.x == -1 && fabsf(shade.y - 64 / 127.f) < 1e-4f);
    CHECK(tex1D<float>(halves, .5f) == -2 && tex1D<float>(halves, 1.25f) == -.125f);
    CHECK(tex3D<short>(cube, 1.5f, .5f, 1.5f) == -5 && tex3D<short>(cube, 0, 9, -9) == 2);
    CHECK(tex1Dfetch<int2>(line, 1).y == 4 && tex1Dfetch<int2>(line, 2).x == 0);
}

void other_formats() {
    cudaTextureDesc plain = {{cudaAddressModeClamp, cudaAddressModeClamp, cudaAddressModeClamp}};
    cudaTextureDesc normalized = plain, linear = plain;
    normalized.readMode = cudaReadModeNormalizedFloat, linear.filterMode = cudaFilterModeLinear;
    char2 shades[] = {{1, 2}, {-128, 64}};
    __half halves[] = {-2.f, .5f};
    short cube[] = {0, 1, 2, 3, -4, -5, -6, -7};
    int *numbers, counting[] = {1, 2, 3, 4, 5, 6};
    cudaMalloc(&numbers, sizeof counting);
    cudaMemcpy(numbers, counting, sizeof counting, cudaMemcpyHostToDevice);
    cudaResourceDesc resource{cudaResourceTypeLinear};
    resource.res.linear = {numbers, cudaCreateChannelDesc<int2>(), 16};
    cudaTextureObject_t line;
    EXPECT(cudaSuccess, cudaCreateTextureObject(&line, &resource, &plain, nullptr));
    RUN(formats<<<1, 1>>>(object_of(array_of(shades, cudaCreateChannelDesc<char2>(), {2}), normalized),
                          object_of(array_of(halves, cudaCreateChannelDescHalf(), {2}), linear),
                          object_of(array_of(cube, cudaCreateChannelDesc<short>(), {2, 2, 2}), plain), line));
}

// CUDA 12 dropped references.
#if CUDART_VERSION < 12000
texture<float2, 1, cudaReadModeElementType> pairs;
texture<unsigned char, 2, cudaReadModeNormalizedFloat> picture;

__global__ void read_references() {
    CHECK(tex1Dfetch(pairs, 1).y == 3 && tex1Dfetch(pairs, 3).x == 0);
    CHECK(tex2D(picture, 1.5f, 9) == 1 && tex2D(picture, -4, .5f) == 0);
}

void references() {
    float values[] = {0, 1, 2, 3, 4, 5}, *memory;
    unsigned char shades[] = {0, 51, 102, 255};
    cudaMalloc(&memory, sizeof values);
    cudaMemcpy(memory, values, sizeof values, cudaMemcpyHostToDevice);
    EXPECT(cudaSuccess, cudaBindTexture(nullptr, pairs, memory, sizeof values));
    cudaArray_t bytes;
    cudaMallocArray(&bytes, &picture.channelDesc, 2, 2);
    cudaMemcpy2DToArray(bytes, 0, 0, shades, 2, 2, 2, cudaMemcpyHostToDevice);
    EXPECT(cudaSuccess, cudaBindTextureToArray(picture, bytes));
    RUN(read_references<<<1, 1>>>());
}
#else
void references() {}
#endif

int main() {
    addressing();
    other_formats();
    references();
    return verdict();
}
