// HIP, in a file that does not say so by its name.
#include <hip/hip_runtime.h>

#include "../../programs/expect.h"

__constant__ int factor;

template <class T> __global__ void scale(T *data) {
    HIP_DYNAMIC_SHARED(T, staged)
    staged[hipThreadIdx_x] = data[hipThreadIdx_x] * factor;
    __syncthreads();
    data[threadIdx.x] = __shfl_xor(staged[threadIdx.x], 1);
}

int main() {
    hipDeviceProp_t properties;
    int three = 3, *data, *host;
    EXPECT(hipSuccess, hipGetDeviceProperties(&properties, 0));
    hipMalloc(&data, 8), hipHostMalloc(&host, 8);
    host[0] = 1, host[1] = 2;
    hipMemcpy(data, host, 8, hipMemcpyHostToDevice);
    hipMemcpyToSymbol(HIP_SYMBOL(factor), &three, sizeof three);
    hipLaunchKernelGGL(HIP_KERNEL_NAME(scale<int>), dim3(1), dim3(2), 8, 0, data);
    EXPECT(hipSuccess, hipMemcpy(host, data, 8, hipMemcpyDeviceToHost));
    EXPECT(true, host[0] == 6 && host[1] == 3);
    EXPECT(0, strcmp(hipGetErrorName(hipSetDevice(5)), "hipErrorInvalidDevice"));
    return verdict();
}
