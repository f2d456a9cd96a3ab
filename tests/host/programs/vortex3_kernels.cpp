// The kernels of vortex3_api.c. Each leaves in `out` what the host can work out for itself.
#include <assert.h>
#include <stdio.h>
#include <vx_barrier.h>

struct Arguments {
    uint64_t out;
    uint32_t choice;
};

static uint32_t *words(const Arguments *arguments) { return reinterpret_cast<uint32_t *>(arguments->out); }
static uint32_t in_block() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
static uint32_t block_size() { return blockDim.x * blockDim.y * blockDim.z; }
static uint32_t in_grid() {
    return ((blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x) * block_size() + in_block();
}

__kernel void kernel_main(const Arguments *arguments) { words(arguments)[in_grid()] += 1 + in_grid(); }

// Even the smallest block starts at lane 0 of a warp of its own.
__kernel void lanes(const Arguments *arguments) {
    words(arguments)[in_grid()] = vx_vote_ballot(1) << 16 | get_sub_group_id() << 8 | vx_thread_id();
}

// The lanes leave the lock one by one, and vote together.
__kernel void locked(const Arguments *arguments) {
    static int lock;
    while (__atomic_exchange_n(&lock, 1, __ATOMIC_ACQUIRE)) {}
    words(arguments)[0]++;
    __atomic_store_n(&lock, 0, __ATOMIC_RELEASE);
    words(arguments)[1 + in_grid()] = vx_vote_ballot(1);
}

struct Shape {
    virtual uint32_t area() const { return 2 * in_grid(); }
};
struct Square : Shape {
    uint32_t area() const override { return in_grid() * in_grid(); }
};
static uint32_t neighbour() {
    auto shared = static_cast<uint32_t *>(__local_mem());
    shared[in_block()] = in_grid();
    __syncthreads();
    return shared[(in_block() + 1) % block_size()];
}
uint32_t (*choices[])() = {in_grid, neighbour};

__kernel void pointers(const Arguments *arguments) {
    Shape shape;
    Square square;
    const Shape *volatile chosen = in_grid() % 2 ? &square : &shape;
    words(arguments)[in_grid()] = 1000 * chosen->area() + choices[arguments->choice]();
}

volatile uint32_t seed = 7;
struct Counter {
    Counter() : value(seed) {}
    ~Counter() { value = 0; }
    uint32_t value;
} launches;
thread_local uint32_t own[2] = {5, 0};
__attribute__((noinline)) static void add_to_own(uint32_t amount) { own[amount % 2] += amount; }

__kernel void variables(const Arguments *arguments) {
    add_to_own(in_grid());
    words(arguments)[in_grid()] = 1000 * launches.value + own[0] + own[1];
}

__kernel void count() { launches.value++; }

// The first warp hands a value to the last, and waits only when it must write the next.
__kernel void handover(const Arguments *arguments) {
    auto shared = static_cast<uint32_t *>(__local_mem());
    vortex::barrier full(1), empty(2);
    uint32_t total = 0;
    for (uint32_t trip = 1; trip <= 3; trip++) {
        if (in_block() == 0) *shared = trip * blockIdx.x;
        if (get_sub_group_id() == 0)
            full.arrive();
        else
            full.arrive_and_wait(), total += *shared;
        empty.wait(empty.arrive());
    }
    words(arguments)[in_grid()] = total;
}

// All blocks run at once, and each reads what the last wrote.
__kernel void everyone(const Arguments *arguments) {
    vortex::gbarrier all(1);
    if (blockIdx.x == gridDim.x - 1 && threadIdx.x == 0) {
        for (volatile int delay = 0; delay < 20; delay = delay + 1) {}
        seed = 40;
    }
    all.wait(all.arrive());
    uint32_t first = seed;
    vx_barrier(0x80000000, vx_num_cores());
    if (in_grid() == 0) seed = 2;
    vx_barrier(0x80000000, vx_num_cores());
    words(arguments)[in_grid()] = first + seed;
}

__kernel void quads(const Arguments *arguments) {
    uint32_t row = 10 * threadIdx.x, *out = words(arguments) + 5 * threadIdx.x;
    const uint8_t bytes[] = {1, 0, 2, 0, 3, 0, uint8_t(threadIdx.x)};
    vx_transpose4(row, row + 1, row + 2, row + 3, out[0], out[1], out[2], out[3]);
    out[4] = __builtin_bit_cast(uint32_t, vx_packlb_f(bytes, 2));
}

__kernel void fail(const Arguments *arguments) {
    while (arguments->choice == 2 && seed) {}
    printf("choice %lu\n", (unsigned long)-arguments->choice);
    assert(arguments->choice != 1);
    words(arguments)[1 << 20] = 1;
}
