// The runtime's calls, and their errors.
#include <vector>

#include "check.cuh"

__global__ void add(int *data, int amount, size_t pitch = 0) {
    ((int *)((char *)data + blockIdx.x * pitch))[threadIdx.x] += amount;
}

__global__ void spin(int *data, int trips) {
    for (int trip = 0; trip < trips; trip++) atomicAdd(data, 1);
}

void device_and_errors() {
    cudaDeviceProp properties;
    int value, *data;
    EXPECT(cudaSuccess, cudaGetDeviceProperties(&properties, 0));
    EXPECT(true, properties.warpSize == 32 && properties.maxThreadsPerBlock == 1024);
    EXPECT(cudaSuccess, cudaDeviceGetAttribute(&value, cudaDevAttrMultiProcessorCount, 0));
    EXPECT(properties.multiProcessorCount, value);
    EXPECT(cudaErrorInvalidDevice, cudaSetDevice(99));
    EXPECT(cudaSuccess, cudaMalloc(&data, 16));
    EXPECT(0, size_t(data) % 256);
    EXPECT(cudaErrorInvalidDevice, cudaPeekAtLastError());
    EXPECT(cudaErrorInvalidDevice, cudaGetLastError());
    EXPECT(cudaSuccess, cudaGetLastError());

    int host[1024];
    void *huge;
    EXPECT(cudaErrorMemoryAllocation, cudaMalloc(&huge, size_t(1) << 50));
    EXPECT(cudaErrorMemoryAllocation, cudaMalloc(&huge, -1));
    EXPECT(cudaErrorInvalidValue, cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice));
    EXPECT(cudaErrorInvalidValue, cudaMemcpy(host, data, 4, cudaMemcpyHostToDevice));
    EXPECT(cudaErrorInvalidValue, cudaMemset(host, 0, 4));
    EXPECT(cudaErrorInvalidSymbol, cudaMemcpyToSymbol(value, host, 4));
    EXPECT(cudaErrorInvalidValue, cudaMemcpyToSymbol(wrong, host, 8));
    EXPECT(cudaErrorInvalidValue, cudaFree(host));
    EXPECT(0, strcmp(cudaGetErrorName(cudaGetLastError()), "cudaErrorInvalidValue"));
    for (dim3 block : {dim3(1025), dim3(0), dim3(64, 32)}) {
        add<<<1, block>>>(data, 1);
        EXPECT(cudaErrorInvalidConfiguration, cudaGetLastError());
    }
    add<<<1, 1, 1 << 20>>>(data, 1);
    EXPECT(cudaErrorInvalidValue, cudaGetLastError());
    EXPECT(cudaSuccess, cudaOccupancyMaxActiveBlocksPerMultiprocessor(&value, add, 128, 0));
    EXPECT(true, value > 0);
    EXPECT(cudaSuccess, cudaFree(data));
    EXPECT(cudaErrorInvalidValue, cudaFree(data));
    EXPECT(cudaSuccess, cudaFree(nullptr));
    cudaGetLastError();
}

void pitched_and_pinned() {
    int *rows, *pinned, *copy, host[3][5] = {{1}, {2}, {3, 0, 0, 0, 4}};
    size_t pitch;
    EXPECT(cudaSuccess, cudaMallocPitch(&rows, &pitch, 20, 3));
    EXPECT(cudaSuccess, cudaMemcpy2D(rows, pitch, host, 20, 20, 3, cudaMemcpyHostToDevice));
    EXPECT(cudaSuccess, cudaMemset2D(rows + 1, pitch, 1, 4, 3));
    add<<<3, 5>>>(rows, 10, pitch);
    EXPECT(cudaSuccess, cudaMalloc(&copy, sizeof host));
    EXPECT(cudaSuccess, cudaMemcpy2D(copy, 20, rows, pitch, 20, 3, cudaMemcpyDeviceToDevice));
    EXPECT(cudaSuccess, cudaMemcpy(host, copy, sizeof host, cudaMemcpyDefault));
    EXPECT(true, host[1][0] == 12 && host[2][1] == 0x0101010B && host[2][2] == 10 && host[2][4] == 14);
    EXPECT(cudaErrorInvalidPitchValue, cudaMemcpy2D(host, 8, rows, pitch, 20, 3, cudaMemcpyDeviceToHost));

    EXPECT(cudaSuccess, cudaHostAlloc(&pinned, 8, cudaHostAllocMapped));
    pinned[0] = 5, pinned[1] = 6;
    EXPECT(cudaSuccess, cudaHostGetDevicePointer(&copy, pinned, 0));
    add<<<1, 2>>>(copy, 1);
    EXPECT(cudaSuccess, cudaDeviceSynchronize());
    EXPECT(true, pinned[0] == 6 && pinned[1] == 7);
    EXPECT(cudaSuccess, cudaFreeHost(pinned));
    cudaGetLastError();
}

void streams_and_events() {
    cudaStream_t first, second;
    cudaEvent_t events[3];
    int *data, *result, called = 0;
    float shorter, longer;
    cudaStreamCreate(&first), cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
    for (cudaEvent_t &event : events) cudaEventCreate(&event);
    EXPECT(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&shorter, events[0], events[1]));
    cudaMalloc(&data, 4), cudaMallocHost(&result, 4);
    cudaMemsetAsync(data, 0, 4, first);
    cudaEventRecord(events[0], first);
    spin<<<1, 1, 0, first>>>(data, 10);
    cudaEventRecord(events[1], first);
    spin<<<1, 1, 0, first>>>(data, 1000);
    cudaEventRecord(events[2], first);
    cudaStreamWaitEvent(second, events[2]);
    cudaMemcpyAsync(result, data, 4, cudaMemcpyDeviceToHost, second);
    cudaLaunchHostFunc(second, [](void *flag) { *(int *)flag = 1; }, &called);
    EXPECT(cudaSuccess, cudaStreamSynchronize(second));
    EXPECT(1011, *result + called);
    EXPECT(cudaSuccess, cudaEventElapsedTime(&shorter, events[0], events[1]));
    EXPECT(cudaSuccess, cudaEventElapsedTime(&longer, events[1], events[2]));
    EXPECT(true, 0 < shorter && shorter < longer);
    EXPECT(cudaSuccess, cudaStreamDestroy(first));
    EXPECT(cudaSuccess, cudaEventDestroy(events[0]));
    cudaGetLastError();
}

texture<float2, 1, cudaReadModeElementType> line;
texture<unsigned char, 2, cudaReadModeNormalizedFloat> picture;

__global__ void read_textures(cudaTextureObject_t plane) {
    CHECK(tex1Dfetch(line, 1).y == 3 && tex1Dfetch(line, 3).x == 0);
    CHECK(tex2D(picture, 1.5f, 9) == 1 && tex2D(picture, -4, .5f) == 0);
    // It is 3 by 2, repeats in x and is clamped in y.
    CHECK(fabsf(tex2D<float>(plane, 1 / 3.f, .5f) - 2) < .01f);
    CHECK(fabsf(tex2D<float>(plane, 1, -7) - 1) < .01f);
}

void textures() {
    float values[] = {0, 1, 2, 3, 4, 5}, *memory;
    unsigned char shades[] = {0, 51, 102, 255};
    cudaMalloc(&memory, sizeof values);
    cudaMemcpy(memory, values, sizeof values, cudaMemcpyHostToDevice);
    EXPECT(cudaSuccess, cudaBindTexture(nullptr, line, memory, sizeof values));

    cudaArray_t bytes;
    cudaResourceDesc resource{cudaResourceTypeArray};
    cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>();
    cudaMallocArray(&bytes, &picture.channelDesc, 2, 2), cudaMallocArray(&resource.res.array.array, &floats, 3, 2);
    cudaMemcpy2DToArray(bytes, 0, 0, shades, 2, 2, 2, cudaMemcpyHostToDevice);
    cudaMemcpy2DToArray(resource.res.array.array, 0, 0, values, 12, 12, 2, cudaMemcpyHostToDevice);
    EXPECT(cudaSuccess, cudaBindTextureToArray(picture, bytes));
    cudaTextureDesc sampling{{cudaAddressModeWrap, cudaAddressModeClamp}, cudaFilterModeLinear};
    sampling.normalizedCoords = 1;
    cudaTextureObject_t plane;
    EXPECT(cudaSuccess, cudaCreateTextureObject(&plane, &resource, &sampling, nullptr));
    RUN(read_textures<<<1, 1>>>(plane));
}

int main() {
    device_and_errors();
    pitched_and_pinned();
    streams_and_events();
    textures();
    return verdict();
}
