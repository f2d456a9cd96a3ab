// What happens before and after main, on every core.
#include <cstdio>
#include <cstdlib>
#include <new>

#include "harness.h"

static int zeroed[300], constructions, arrivals;
alignas(32) static thread_local int initialised[3] = {5, 6, 7};
static thread_local char scratch[SCRATCH_BYTES];

struct Base {
    virtual int value() const = 0;
    virtual ~Base() { printf("destroyed after %d cores\n", arrivals); }
};

static struct Derived : Base {
    Derived() { constructions++; }
    int value() const override { return 40; }
} object;
static Base *volatile base = &object;

__attribute__((constructor(200))) static void second() { puts("second"); }
__attribute__((constructor(101))) static void first() {
    constructions = arrivals = 0;
    puts("first");
}
__attribute__((destructor)) static void last() { puts("last"); }

NOINLINE static int count_construction() { return __atomic_add_fetch(&constructions, 1, __ATOMIC_SEQ_CST); }

static void kernel(void *) {
    static int once = count_construction();
    volatile int *own = initialised;
    volatile char *end = scratch + SCRATCH_BYTES - 1;
    own[1] += blockIdx.x;
    *end += 1;
    int *results = static_cast<int *>(OUTPUT) + 4 * blockIdx.x;
    results[0] = own[0] + own[1] + own[2] + reinterpret_cast<uintptr_t>(own) % 32;
    results[1] = *end;
    results[2] = base->value() + once;
    results[3] = zeroed[299 - blockIdx.x]++;
}

int main() {
    on_every_thread(kernel);
    __atomic_fetch_add(&arrivals, 1, __ATOMIC_SEQ_CST);
}
