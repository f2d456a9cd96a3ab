/* Calls each function of flow_functions.h on every thread. A thread counts the times that MEET() finds
   its warp divided. */
#include <vx_spawn.h>

#define THREADS 16
#define LIKELY(condition) __builtin_expect(condition, 1)
#define UNLIKELY(condition) __builtin_expect(condition, 0)
#define MIX(x, constant) opaque((x * 1664525u + constant) ^ x >> 13)
#define MEET() (divided += vx_active_threads() != (1 << vx_num_threads()) - 1)

static __thread unsigned divided;
volatile int two = 2;

/* Keeps branches from becoming conditional moves. */
static inline __attribute__((always_inline)) unsigned opaque(unsigned x) {
    __asm__ volatile("" : "+r"(x));
    return x;
}

#include "flow_functions.h"

static void kernel(unsigned *results) {
    for (unsigned index = 0; index < sizeof functions / sizeof *functions; index++) {
        unsigned *result = results + 2 * (index * THREADS + blockIdx.x);
        divided = 0;
        result[0] = functions[index](0x9E3779B9u * (blockIdx.x + 1));
        result[1] = divided;
    }
}

int main(void) {
    return vx_spawn_threads(1, &(uint32_t){THREADS}, NULL, (vx_kernel_func_cb)kernel, (void *)0x20000000);
}
