// A warp is 32 threads, on any number of lanes.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "check.cuh"

namespace cg = cooperative_groups;
const unsigned ALL = ~0u;

__global__ void whole_warps() {
    int me = threadIdx.y * blockDim.x + threadIdx.x, lane = me % warpSize, first = me - lane;
    CHECK(__shfl_sync(ALL, me, 35) == first + 3);
    CHECK(__shfl_sync(ALL, me, 1, 8) == me - lane % 8 + 1);
    CHECK(__shfl_up_sync(ALL, me, 9) == (lane < 9 ? me : me - 9));
    CHECK(__shfl_down_sync(ALL, me + .5f, 3, 16) == (lane % 16 < 13 ? me + 3 : me) + .5f);
    CHECK(__shfl_xor_sync(ALL, (long long)me << 31, 17) == (long long)(me ^ 17) << 31);
    CHECK(__ballot_sync(ALL, lane % 3 == 0) == 0x49249249);
    CHECK(__any_sync(ALL, me == 40) == (first == 32));
    CHECK(__all_sync(ALL, me != 40) == (first != 32));
}

__global__ void short_last_warp() {
    unsigned count = min(blockDim.x - (threadIdx.x & ~31), 32), lanes = ALL >> (32 - count);
    CHECK(__ballot_sync(lanes, 1) == lanes);
    CHECK(__shfl_sync(lanes, threadIdx.x, count - 1) == (threadIdx.x & ~31) + count - 1);
}

__device__ int warp_sum(int value) {
    for (int by = 16; by; by /= 2) value += __shfl_down_sync(ALL, value, by);
    return value;
}

__global__ void block_sum() {
    __shared__ int sums[32];
    int sum = warp_sum(threadIdx.x + blockIdx.x);
    if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x < 32) {
        sum = warp_sum(threadIdx.x < blockDim.x / 32 ? sums[threadIdx.x] : 0);
        if (threadIdx.x == 0) CHECK(sum == blockDim.x * (blockDim.x - 1) / 2 + blockIdx.x * blockDim.x);
    }
}

__global__ void partial_masks() {
    int lane = threadIdx.x % 32, value = lane;
    unsigned odd = __ballot_sync(ALL, lane & 1);
    if (lane & 1) {
        value = __shfl_sync(odd, lane, 31);
        CHECK(__ballot_sync(odd, lane < 8) == 0xAA);
        CHECK(__activemask() == odd);
    }
    CHECK(__shfl_xor_sync(ALL, value, 1) == (lane & 1 ? lane - 1 : 31));
    // Each quarter of the warp takes another number of trips.
    unsigned quarter = 0xFFu << (lane & 24);
    value = 1;
    for (int trip = 0; trip <= lane / 8; trip++) value += __shfl_xor_sync(quarter, value, 5);
    CHECK(__shfl_sync(ALL, value, 31 - lane) == 2 << (31 - lane) / 8);
    CHECK(__match_any_sync(ALL, lane / 8) == quarter);
    if (lane >= 20) return;
    CHECK(__ballot_sync(0xFFFFF, 1) == 0xFFFFF);
}

__global__ void across_arms() {
    int lane = threadIdx.x % 32, other;
    if (lane < 16) other = __shfl_xor_sync(ALL, lane + 100, 16) * 3;
    else other = __shfl_xor_sync(ALL, lane * 7, 16) ^ 1;
    CHECK(other == (lane < 16 ? (lane + 16) * 21 : (lane + 84) ^ 1));
}

// The two loops start at the same instruction, and yet all lanes must leave the inner one before the shuffle.
__global__ void nested_loops(int trips) {
    unsigned value = threadIdx.x, own = value, other = value ^ 1, trip = 0;
    do {
        do value = value * 5 + 1; while (value % 7);
        value += __shfl_xor_sync(ALL, value, 1) >> 1;
    } while (++trip != trips);
    while (trips--) {
        do own = own * 5 + 1; while (own % 7);
        do other = other * 5 + 1; while (other % 7);
        unsigned before = own;
        own += other >> 1, other += before >> 1;
    }
    CHECK(value == own);
}

// As programs did before there was __syncwarp.
__device__ void add_in_step(volatile int *sums, int me) {
    sums[me] += sums[me + 32], sums[me] += sums[me + 16], sums[me] += sums[me + 8];
    sums[me] += sums[me + 4], sums[me] += sums[me + 2], sums[me] += sums[me + 1];
}

__global__ void volatile_reduction() {
    extern __shared__ int sums[];
    int me = threadIdx.x;
    sums[me] = me * me;
    for (int half = blockDim.x / 2; __syncthreads(), half > 32; half /= 2)
        if (me < half) sums[me] += sums[me + half];
    if (me < 32) add_in_step(sums, me);
    if (me == 0) CHECK(sums[0] == (blockDim.x - 1) * blockDim.x * (2 * blockDim.x - 1) / 6);
}

__global__ void volatile_scan(int lanes) {
    volatile __shared__ int sums[64];
    int me = threadIdx.x, lane = me % 32;
    sums[me] = lane;
    for (int by = 1; by < lanes; by *= 2)
        if (lane >= by) sums[me] += sums[me - by];
    CHECK(sums[me] == lane * (lane + 1) / 2);
}

__global__ void after_a_lock() {
    __shared__ int lock;
    volatile __shared__ int count;
    if (threadIdx.x == 0) lock = 0, count = 0;
    __syncthreads();
    while (atomicCAS(&lock, 0, 1)) {}
    int ticket = count;
    count = ticket + 1;
    __threadfence_block();
    atomicExch(&lock, 0);
    CHECK(__shfl_xor_sync(ALL, threadIdx.x, 9) == (threadIdx.x ^ 9));
    __syncthreads();
    CHECK(count == blockDim.x);
}

__global__ void groups() {
    cg::thread_block block = cg::this_thread_block();
    auto tile = cg::tiled_partition<16>(block);
    int me = block.thread_rank(), first = me & ~15;
    CHECK(tile.meta_group_rank() == me / 16 && tile.shfl(me, 2) == first + 2);
    CHECK(cg::reduce(tile, me, cg::plus<int>()) == 16 * first + 120);
    CHECK(tile.ballot(me % 4 == 0) == 0x1111);
    CHECK(cg::binary_partition(tile, me % 4 == 0).size() == (me % 4 ? 12 : 4));
    CHECK(cg::labeled_partition(tile, me % 4).thread_rank() == me % 16 / 4);
    block.sync();
    if (me % 32 % 5 == 0) {
        cg::coalesced_group some = cg::coalesced_threads();
        CHECK(some.size() == 7 && some.thread_rank() == me % 32 / 5);
        CHECK(some.shfl(me, 6) == (me & ~31) + 30);
    }
}

int main() {
    RUN(whole_warps<<<2, 64>>>());
    RUN(whole_warps<<<1, dim3(12, 8)>>>());
    for (int threads : {5, 43}) RUN(short_last_warp<<<3, threads>>>());
    for (int threads : {32, 96}) RUN(block_sum<<<3, threads>>>());
    RUN(partial_masks<<<1, 64>>>());
    RUN(across_arms<<<1, 64>>>());
    RUN(nested_loops<<<1, 64>>>(3));
    RUN(volatile_reduction<<<2, 128, 128 * sizeof(int)>>>());
    RUN(volatile_scan<<<1, 64>>>(32));
    RUN(after_a_lock<<<1, 32>>>());
    RUN(groups<<<1, 64>>>());
    return verdict();
}
