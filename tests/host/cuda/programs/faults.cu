// Launches the faulty kernel that its argument names, and prints the errors that follow.
#include <cassert>
#include <string>

__global__ void store(int *data, int index) {
    data[index] = 1;  // the store
}

__global__ void insist(int limit) {
    assert(threadIdx.x < limit);  // the assertion
}

__global__ void hoard(int *data) {
    extern __shared__ int room[];
    room[threadIdx.x] = 1;
    *data = room[0];
}

__global__ void pass_on(int *data, bool meet) {
    __shared__ int posts[32];
    posts[threadIdx.x] = threadIdx.x;
    if (meet) __syncwarp();
    int other = posts[31 - threadIdx.x];  // the neighbour's
    if (__shfl_xor_sync(~0u, other, 16) == 5) *data = 1;
}

int main(int, char **arguments) {
    std::string which = arguments[1];
    int *data, on_host[4];
    cudaMalloc(&data, 16);
    if (which == "overrun") store<<<1, 1>>>(data, 4);
    if (which == "host") store<<<1, 1>>>(on_host, 0);
    if (which == "misaligned") store<<<1, 1>>>((int *)((char *)data + 1), 0);
    if (which == "assertion") insist<<<1, 8>>>(7);
    if (which == "shared") hoard<<<1, 1, 20000>>>(data);
    if (which == "race" || which == "no race") pass_on<<<1, 32>>>(data, which != "race");
    printf("%s ", cudaGetErrorName(cudaGetLastError()));
    printf("%s ", cudaGetErrorName(cudaDeviceSynchronize()));
    printf("%s ", cudaGetErrorName(cudaMalloc(&data, 16)));
    cudaDeviceReset();
    cudaMalloc(&data, 16);
    store<<<1, 1>>>(data, 3);
    printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
