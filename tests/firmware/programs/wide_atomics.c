/* Every thread takes a ticket from a 64-bit counter. Each step carries into the high word. */
#include <stdatomic.h>

#include "harness.h"

static void kernel(void *unused) {
    ((uint64_t *)OUTPUT)[1 + thread_index()] = atomic_fetch_add((atomic_ullong *)OUTPUT, 0xffffffff);
}

int main(void) {
    atomic_store((atomic_ullong *)OUTPUT, 0);
    on_every_thread(kernel);
}
