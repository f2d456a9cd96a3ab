/* Plain C whose lanes go different ways. Each thread stores a result, and the lanes that are with it then. */
#include "harness.h"

static volatile int a = 10, b = 3;
static int lock, counters[2][64];
static volatile int total, order[64];

NOINLINE static int add(int x, int y) { return x + y; }
NOINLINE static int subtract(int x, int y) { return x - y; }
NOINLINE static int multiply(int x, int y) { return x * y; }
NOINLINE static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

static int calls(int thread) { return thread % 4 < 2 ? add(a, b) : subtract(a, b); }

static int recursion(int thread) { return fibonacci(thread % 11); }

static int pointers(int thread) {
    static int (*volatile const functions[])(int, int) = {add, subtract, multiply};
    return functions[thread % 3](thread, b);
}

static int cases(int thread) {
    int value = thread;
    switch (thread % 8) {
    case 0: value = add(value, a); break;
    case 1: value = subtract(value, a); /* fall through */
    case 2: value = multiply(value, b); break;
    case 4: value = fibonacci(6); break;
    case 5: value ^= a; break;
    case 6: value = add(b, b); break;
    }
    return value;
}

NOINLINE static int smallest_factor(int number) {
    for (int factor = 2; factor * factor <= number; factor++)
        if (number % factor == 0)
            return factor;
    return number;
}

static int early_return(int thread) { return smallest_factor(thread + 100); }

static int spin_lock(int thread) {
    while (__atomic_exchange_n(&lock, 1, __ATOMIC_ACQUIRE)) {
    }
    int before = total++;
    __atomic_store_n(&lock, 0, __ATOMIC_RELEASE);
    vx_sync();
    return before;
}

static int two_counters(int thread) { return __atomic_fetch_add(counters[thread & 1], 1, __ATOMIC_RELAXED); }

static int compare_and_swap(int thread) {
    int seen = 0;
    while (!__atomic_compare_exchange_n(&lock, &seen, seen + 1, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    vx_sync();
    return seen;
}

/* The loop is long enough to yield to the lanes that wait for their turn. */
static void take_ticket(void *ticket) {
    int before = order[vx_warp_id()];
    for (volatile int delay = vx_thread_id() == 1 ? 1100 : 0; delay; delay--) {
    }
    order[vx_warp_id()] = before + 1;
    *(int *)ticket = before;
}

static int serial(int thread) {
    int ticket = -1;
    if (thread % 4 != 2)
        vx_serial(take_ticket, &ticket);
    vx_sync();
    return ticket;
}

static void dawdle(void *result) {
    for (volatile int delay = 1100; delay; delay--) {
    }
    ++*(int *)result;
}

/* Yields let the lanes of one call catch up with those of the other. */
static int two_serials(int thread) {
    int even = 10, odd = 20;
    if (thread % 2 == 0)
        vx_serial(dawdle, &even);
    if (thread % 2 == a % 3)
        vx_serial(dawdle, &odd);
    vx_sync();
    return even + 2 * odd;
}

static int exchange(int thread) {
    int last = vx_num_threads() - 1, sum = thread;
    for (int distance = 1; distance <= last; distance *= 2)
        sum += vx_shfl_bfly(sum, distance, last, 0);
    return sum + 1000 * vx_vote_ballot(thread & 1) + vx_vote_all(thread & 1) + vx_vote_uni(1) +
           vx_shfl_down(thread, 1, last, 0) - vx_shfl_up(thread, 1, last, 0) +
           vx_shfl_idx(thread, 2, last, 0);
}

static void kernel(void *unused) {
    int thread = blockIdx.x, *results = (int *)OUTPUT + 2 * thread;
    results[0] = CASE(thread);
    results[1] = vx_active_threads();
}

int main(void) {
    vx_spawn_threads(1, INPUT, NULL, kernel, NULL);
    return 0;
}
