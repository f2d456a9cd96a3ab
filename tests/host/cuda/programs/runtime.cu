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
        // CUDA 13.0 documents the second too, and returns the first.
        auto code = CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration;
        EXPECT(code, cudaGetLastError());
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

void boxes() {
    cudaPitchedPtr box;
    char host[3][2][4];
    EXPECT(cudaSuccess, cudaMalloc3D(&box, make_cudaExtent(5, 3, 4)));
    EXPECT(cudaSuccess, cudaMemset3D(box, 1, make_cudaExtent(5, 3, 4)));
    EXPECT(cudaSuccess, cudaMemset3D(box, 2, make_cudaExtent(2, 2, 2)));
    cudaMemcpy3DParms request = {};
    request.srcPtr = box, request.srcPos = make_cudaPos(1, 1, 1), request.extent = make_cudaExtent(4, 2, 3);
    request.dstPtr = make_cudaPitchedPtr(host, 4, 4, 2), request.kind = cudaMemcpyDeviceToHost;
    EXPECT(cudaSuccess, cudaMemcpy3D(&request));
    EXPECT(true, host[0][0][0] == 2 && host[0][0][1] + host[0][1][0] + host[1][0][0] + host[2][1][3] == 4);
    request.extent.height = 3;
    EXPECT(cudaErrorInvalidPitchValue, cudaMemcpy3D(&request));
    request.extent.height = 2, request.srcPos.y = 2;
    EXPECT(cudaErrorInvalidValue, cudaMemcpy3D(&request));
    request.srcPos = make_cudaPos(box.pitch - 2, 0, 0);
    EXPECT(cudaErrorInvalidValue, cudaMemcpy3D(&request));
}

int main() {
    device_and_errors();
    pitched_and_pinned();
    streams_and_events();
    boxes();
    return verdict();
}
