// y = a * x + y, in CUDA. Run it with: vortex-hdl run examples/saxpy.cu
#include <cstdio>
#include <vector>

__global__ void saxpy(int n, float a, const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = a * x[i] + y[i];
}

int main() {
    const int n = 10000, block = 256;
    const size_t bytes = n * sizeof(float);
    std::vector<float> x(n), y(n, 1);
    for (int i = 0; i < n; i++) x[i] = i;

    float *device_x, *device_y;
    cudaMalloc(&device_x, bytes);
    cudaMalloc(&device_y, bytes);
    cudaMemcpy(device_x, x.data(), bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(device_y, y.data(), bytes, cudaMemcpyHostToDevice);
    saxpy<<<(n + block - 1) / block, block>>>(n, 2, device_x, device_y);
    cudaMemcpy(y.data(), device_y, bytes, cudaMemcpyDeviceToHost);
    cudaFree(device_x);
    cudaFree(device_y);
    if (cudaError_t error = cudaGetLastError()) {
        printf("saxpy: %s\n", cudaGetErrorString(error));
        return 1;
    }

    int wrong = 0;
    for (int i = 0; i < n; i++) wrong += y[i] != 2 * x[i] + 1;
    printf("saxpy: %d of %d results are right\n", n - wrong, n);
    return wrong != 0;
}
