// What a kernel can say, and what passes between it and the host.
#include <cstdint>

#include "check.cuh"

__device__ int launches = 10;
__device__ struct { char tag; int *pointers[2]; } initially = {0, {nullptr, &launches}};
__constant__ float weights[4] = {1, 2, 3, 4};
__managed__ int shared_with_host = 7;

__global__ void count_launch(int *through_pointer) {
    CHECK(weights[threadIdx.x] == (threadIdx.x == 2 ? 9 : threadIdx.x + 1));
    atomicAdd(&launches, 1), atomicAdd(through_pointer, 100), atomicAdd(&shared_with_host, 1);
}

__global__ void coordinates(int *seen) {
    dim3 place = threadIdx, block = blockIdx;
    int thread = (place.z * blockDim.y + place.y) * blockDim.x + place.x;
    seen[((block.z * gridDim.y + block.y) * gridDim.x + block.x) * 24 + thread]++;
    CHECK(blockDim.z == 2 && gridDim.z == 2);
}

template <class T, int count> __global__ void reverse() {
    __shared__ T fixed[count];
    extern __shared__ short sized[];
    fixed[threadIdx.x] = threadIdx.x + blockIdx.x, sized[threadIdx.x] = 3 * threadIdx.x;
    __syncthreads();
    int other = count - 1 - threadIdx.x;
    CHECK(fixed[other] == T(other + blockIdx.x) && sized[other] == 3 * other && sized[1] == 3);
}

__global__ void leave_early(int count) {
    __shared__ int values[128];
    if (threadIdx.x >= count) return;
    for (int round = 0; round < 2; round++) {
        values[threadIdx.x] = threadIdx.x + round;
        __syncthreads();
        CHECK(values[count - 1 - threadIdx.x] == count - 1 - threadIdx.x + round);
        __syncthreads();
    }
}

__global__ void block_votes() {
    int fives = __syncthreads_count(threadIdx.x % 5 == 0), any = __syncthreads_or(threadIdx.x == 99);
    int all = __syncthreads_and(threadIdx.x != 99), none = __syncthreads_or(0);
    CHECK(fives == 20 && any && !all && !none);
}

struct Totals {
    unsigned long long wide;
    double real;
    float single;
    int least;
    unsigned ring, bits;
};

__global__ void atomics(Totals *totals) {
    __shared__ int count;
    if (threadIdx.x == 0) count = 0;
    __syncthreads();
    atomicAdd(&count, 2), atomicAdd(&totals->wide, 0xC0000000ull), atomicAdd(&totals->single, .5f);
    atomicAdd(&totals->real, .25), atomicMin(&totals->least, -int(threadIdx.x));
    atomicInc(&totals->ring, 6), atomicOr(&totals->bits, 1 << threadIdx.x);
    __syncthreads();
    CHECK(count == 40);
}

struct Node {
    char tag;
    Node *next;
    const void *foreign;
    double value;
};

__global__ void chain(Node *nodes, Node pattern, const void *foreign, bool last_is_null, uintptr_t *number) {
    Node &node = nodes[threadIdx.x];
    node = pattern;
    node.next = threadIdx.x == 2 && last_is_null ? nullptr : &node + 1;
    if (threadIdx.x == 1) node.foreign = foreign, *number = uintptr_t(&node);
    CHECK(pattern.tag == 'p' && pattern.next == nodes);
}

struct Shape {
    __device__ virtual int corners() const { return 0; }
};
struct Square : Shape {
    __device__ int corners() const override { return 4; }
};
__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ int twice(int x) { return 2 * x; }
__device__ int (*chosen)(int) = twice;

template <class Function> __global__ void apply(Function function, int (*pointer)(int)) {
    Shape circle;
    Square square;
    Shape *shapes[] = {&circle, &square};
    CHECK(shapes[threadIdx.x % 2]->corners() == threadIdx.x % 2 * 4);
    CHECK(function(threadIdx.x).w == threadIdx.x + 40 && pointer(threadIdx.x) == 2 * threadIdx.x);
    CHECK(fibonacci(threadIdx.x % 2 + 6) == (threadIdx.x % 2 ? 13 : 8));
}

__global__ void greet(const void *pointer) {
    printf("%s %*d %5.2f %lld %lu %c %p\n", "kernel", 3, -3, 2.5f, -(1ll << 40), size_t(1) << 33, 'x',
           pointer);
    printf("%zu\n", sizeof pointer << 32);  // NVIDIA's printf has no z
}

int main() {
    float nine = 9;
    int *address, count;
    EXPECT(7, shared_with_host++);
    EXPECT(cudaSuccess, cudaMemcpyToSymbol(weights, &nine, sizeof nine, 2 * sizeof nine));
    EXPECT(cudaSuccess, cudaGetSymbolAddress((void **)&address, launches));
    int *pointers[2];
    cudaMemcpyFromSymbol(pointers, initially, sizeof pointers, sizeof(int *));
    EXPECT(true, !pointers[0] && pointers[1] == address);
    RUN(count_launch<<<1, 4>>>(address));
    RUN(count_launch<<<1, 4>>>(&shared_with_host));
    cudaMemcpy(&count, address, sizeof count, cudaMemcpyDeviceToHost);
    EXPECT(418, count);
    EXPECT(416, shared_with_host);

    int *seen = managed<int>(288);
    RUN(coordinates<<<dim3(2, 3, 2), dim3(4, 3, 2)>>>(seen));
    for (int index = count = 0; index < 288; index++) count += seen[index] == 1;
    EXPECT(288, count);

    RUN(reverse<char, 1024><<<1, 1024, 2048>>>());
    RUN(reverse<float, 6> << <5, 6, 12 >> >());
    for (int threads : {50, 128}) RUN(leave_early<<<2, threads>>>(13));
    RUN(block_votes<<<2, 100>>>());

    Totals *totals = managed<Totals>(1);
    RUN(atomics<<<2, 20>>>(totals));
    EXPECT(40 * 0xC0000000ull, totals->wide);
    EXPECT(true, totals->real == 10 && totals->single == 20 && totals->least == -19);
    EXPECT(true, totals->ring == 40 % 7 && totals->bits == 0xFFFFF);

    Node *nodes = managed<Node>(3);
    uintptr_t *number = managed<uintptr_t>(1);
    RUN(chain<<<1, 3>>>(nodes, Node{'p', nodes, &nine, 1.5}, &count, true, number));
    EXPECT(true, nodes->next->next == nodes + 2 && !nodes[2].next && nodes[2].value == 1.5);
    EXPECT(true, nodes[0].foreign == &nine && nodes[1].foreign == &count && *number == uintptr_t(nodes + 1));

    int (*pointer)(int), offset = 40;
    cudaMemcpyFromSymbol(&pointer, chosen, sizeof pointer);
    RUN(apply<<<1, 6>>>([=] __device__(int x) { return make_int4(0, 0, 0, x + offset); }, pointer));

    greet<<<1, 1>>>((void *)0x123456789A);
    printf("launched\n");
    cudaDeviceSynchronize();
    return verdict();
}
