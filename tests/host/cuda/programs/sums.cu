// Four ways to 32 sums of 256 floats each.
#include "check.cuh"

const int SUMS = 32, TERMS = 256;

__device__ float warp_sum(float value) {
    for (int by = warpSize / 2; by; by /= 2) value += __shfl_down_sync(~0u, value, by);
    return value;
}

__global__ void tree(const float *terms, float *sums) {
    __shared__ float parts[TERMS];
    int me = threadIdx.x;
    parts[me] = terms[blockIdx.x * TERMS + me];
    for (int half = blockDim.x / 2; half; half /= 2) {
        __syncthreads();
        if (me < half) parts[me] += parts[me + half];
    }
    if (me == 0) sums[blockIdx.x] = parts[0];
}

__global__ void two_levels(const float *terms, float *sums) {
    __shared__ float parts[32];
    int me = threadIdx.x;
    float sum = warp_sum(terms[blockIdx.x * TERMS + me]);
    if (me % 32 == 0) parts[me / 32] = sum;
    __syncthreads();
    if (me < 32) sum = warp_sum(me < blockDim.x / 32 ? parts[me] : 0);
    if (me == 0) sums[blockIdx.x] = sum;
}

__global__ void with_atomics(const float *terms, float *sums) {
    float sum = warp_sum(terms[blockIdx.x * TERMS + threadIdx.x]);
    if (threadIdx.x % 32 == 0) atomicAdd(&sums[blockIdx.x], sum);
}

__global__ void a_warp_each(const float *terms, float *sums) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    float sum = 0;
    for (int index = lane; index < TERMS; index += 32) sum += terms[row * TERMS + index];
    sum = warp_sum(sum);
    if (lane == 0) sums[row] = sum;
}

int main() {
    float *terms = managed<float>(SUMS * TERMS), *sums = managed<float>(SUMS);
    cudaDeviceSynchronize();
    for (int index = 0; index < SUMS * TERMS; index++) terms[index] = index % TERMS + index / TERMS;
    for (auto kernel : {tree, two_levels, with_atomics, a_warp_each}) {
        memset(sums, 0, SUMS * sizeof(float));
        kernel<<<kernel == a_warp_each ? SUMS * 32 / TERMS : SUMS, TERMS>>>(terms, sums);
        cudaDeviceSynchronize();
        for (int row = 0; row < SUMS; row++) EXPECT(TERMS * (TERMS - 1) / 2 + TERMS * row, sums[row]);
    }
    return verdict();
}
