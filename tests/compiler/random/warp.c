// Runs the programs of programs.h on one warp. On the host it prints what the device leaves in `results`.
#define LANES 8

#ifdef __riscv
#include <vx_spawn.h>
typedef unsigned uint;
#define AT(...)
#define PLACE
#define HERE
#define LANE vx_thread_id()
#define ballot(x) vx_vote_ballot(x)
#define together(x) vx_active_threads()
#define from_first(x) vx_shfl_idx(x, __builtin_ctz(vx_vote_ballot(1)), LANES - 1, 0)
#else
#include "threads.h"
#define PLACE Place place,
#define HERE place,
#define LANE threads::current
static uint ballot(Place place, uint x) {
    threads::meet(place, x);
    uint lanes = 0;
    for (uint lane = 0; lane < LANES; lane++) lanes |= (threads::all[lane].present & threads::all[lane].value) << lane;
    return lanes;
}
static uint together(Place place, uint) { return ballot(place, 1); }
static uint from_first(Place place, uint x) {
    threads::meet(place, x);
    for (auto& thread : threads::all)
        if (thread.present) return thread.value;
    return 0;
}
#endif

uint lock, totals[3];

static uint scramble(uint x) { return x & 4 ? x * 5 + 1 : x ^ x >> 3; }
static void add(uint x) { __atomic_fetch_add(&totals[0], x, __ATOMIC_RELAXED); }

static void add_with_lock(uint x) {
    while (__atomic_exchange_n(&lock, 1, __ATOMIC_ACQUIRE)) {}
    totals[1] += x;
    __atomic_store_n(&lock, 0, __ATOMIC_RELEASE);
}

static void add_by_retries(uint x) {
    uint seen = __atomic_load_n(&totals[2], __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(&totals[2], &seen, seen + x, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {}
}

static uint wander(uint trips) {
    uint x = trips;
#pragma nounroll
    while (trips--) x = x * 3 + trips;
    return x;
}

__attribute__((noinline)) static uint ballot_apart(PLACE uint x) {
    for (uint i = 0; i < x % 3; i++) add(i);
    return ballot(HERE x);
}

#define PROGRAM(name, ...)                                                                          \
    static uint name(void) {                                                                        \
        uint u0 = 0x9E3779B9, u1 = 0x7F4A7C15, v0 = u0 * (LANE + 1), v1 = v0 * u0, v2 = v1 * u0, v3 = v2 * u0; \
        __VA_ARGS__                                                                                 \
        return v0 + 3 * v1 + 5 * v2 + 7 * v3;                                                       \
    }
#include "programs.h"

#define COUNT (sizeof programs / sizeof *programs)
uint results[COUNT][LANES + 3], chosen;

static void run_lane(void) { results[chosen][LANE] = programs[chosen](); }

int main(void) {
    for (chosen = 0; chosen < COUNT; chosen++) {
#ifdef __riscv
        uint lanes = LANES;
        vx_spawn_threads(1, 0, &lanes, (vx_kernel_func_cb)run_lane, 0);
#else
        threads::run(LANES, run_lane);
#endif
        for (int i = 0; i < 3; i++) results[chosen][LANES + i] = totals[i];
    }
#ifndef __riscv
    fwrite(results, sizeof results, 1, stdout);
#endif
    return 0;
}
