/* Every thread takes one lock, so the lanes of a warp wait for each other. */
#include <vx_spawn.h>

static int lock;
static volatile int count;

static void add(void *unused) {
    while (__atomic_exchange_n(&lock, 1, __ATOMIC_ACQUIRE)) {
    }
    count += blockIdx.x;
    __atomic_store_n(&lock, 0, __ATOMIC_RELEASE);
}

int main(void) {
    uint32_t threads = 16;
    vx_spawn_threads(1, &threads, 0, add, 0);
    return count;
}
