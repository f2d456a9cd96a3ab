// A kernel's failed CHECK prints its line, for the first few threads, and counts as a failed expectation.
#pragma once
#include "../../programs/expect.h"

static __device__ int wrong, right;

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (condition) right = 1;                                                                  \
        else if (atomicAdd(&wrong, 1) < 4) printf("line %d, thread %d\n", __LINE__, threadIdx.x);  \
    } while (0)

static void settle(int line) {
    int counts[2] = {-1, -1}, zero = 0;
    expect(cudaGetLastError(), cudaSuccess, "the launch", line);
    expect(cudaDeviceSynchronize(), cudaSuccess, "the kernel", line);
    cudaMemcpyFromSymbol(&counts[0], wrong, sizeof(int));
    cudaMemcpyFromSymbol(&counts[1], right, sizeof(int));
    expect(counts[0], 0, "the failed checks", line);
    expect(counts[1], 1, "whether any check ran", line);
    cudaMemcpyToSymbol(wrong, &zero, sizeof(int));
    cudaMemcpyToSymbol(right, &zero, sizeof(int));
}

#define RUN(...) ((__VA_ARGS__), settle(__LINE__))

template <class T> T *managed(size_t count) {
    T *pointer;
    cudaMallocManaged(&pointer, count * sizeof(T));
    cudaMemset(pointer, 0, count * sizeof(T));
    return pointer;
}
