/* 64-bit atomics, under the names that clang calls. The hardware's are 32 bits wide, so these take a lock.
 *
 * The two words are read and written with atomic instructions too, since only those pass a core's cache.
 * Each orders all that is around it, so the memory orders are ignored.
 */
#include "words.h"

#define LOCKS 64
#define ORDER __ATOMIC_ACQ_REL

static uint32_t locks[LOCKS];

/* A run that faulted may have left one held. An OpenCL program gets fresh ones with each launch. */
static void release_all(void) {
    for (int index = 0; index < LOCKS; index++)
        __atomic_exchange_n(&locks[index], 0, ORDER);
}
__attribute__((section(".preinit_array"), used)) static void (*const at_start)(void) = release_all;

/* Runs `action`, which gives the old value. A lane takes and releases its lock within one trip of the loop,
   so it never waits for a lane of its own warp that is not running. */
#define LOCKED(action)                                                                                       \
    uint32_t *lock = &locks[(uintptr_t)words / 8 % LOCKS], busy;                                             \
    uint64_t old = 0;                                                                                        \
    do {                                                                                                     \
        busy = __atomic_exchange_n(lock, 1, ORDER);                                                          \
        if (!busy) {                                                                                         \
            old = action;                                                                                    \
            __atomic_exchange_n(lock, 0, ORDER);                                                             \
        }                                                                                                    \
    } while (opaque(busy));                                                                                  \
    return old

#define EACH_WORD(operation, value)                                                                          \
    join(__atomic_##operation(&words[1], high_word(value), ORDER),                                           \
         __atomic_##operation(&words[0], (uint32_t)(value), ORDER))

INLINE uint64_t add(volatile uint32_t *words, uint64_t value) {
    uint32_t low = __atomic_fetch_add(&words[0], value, ORDER), carry = low + (uint32_t)value < low;
    return join(__atomic_fetch_add(&words[1], high_word(value) + carry, ORDER), low);
}

INLINE uint64_t swap_if(volatile uint32_t *words, uint64_t expected, uint64_t value) {
    uint64_t old = EACH_WORD(fetch_or, 0);
    if (old == expected)
        (void)EACH_WORD(exchange_n, value);
    return old;
}

INLINE uint64_t nand(volatile uint32_t *words, uint64_t value) {
    uint64_t old = EACH_WORD(fetch_and, value);
    (void)EACH_WORD(fetch_xor, UINT64_MAX);
    return old;
}

/* C reserves these names, so the functions get them from the assembler. */
#define DEFINE(result, name, ...)                                                                            \
    result atomic_##name(volatile uint32_t *words, __VA_ARGS__) __asm__("__atomic_" #name "_8");             \
    result atomic_##name(volatile uint32_t *words, __VA_ARGS__)
#define UPDATE(name, action) DEFINE(uint64_t, name, uint64_t value, int order) { LOCKED(action); }

UPDATE(exchange, EACH_WORD(exchange_n, value))
UPDATE(fetch_add, add(words, value))
UPDATE(fetch_sub, add(words, -value))
UPDATE(fetch_and, EACH_WORD(fetch_and, value))
UPDATE(fetch_or, EACH_WORD(fetch_or, value))
UPDATE(fetch_xor, EACH_WORD(fetch_xor, value))
UPDATE(fetch_nand, nand(words, value))

DEFINE(uint64_t, load, int order) { return atomic_fetch_or(words, 0, order); }
DEFINE(void, store, uint64_t value, int order) { atomic_exchange(words, value, order); }

INLINE uint64_t locked_swap_if(volatile uint32_t *words, uint64_t expected, uint64_t value) {
    LOCKED(swap_if(words, expected, value));
}

DEFINE(bool, compare_exchange, uint64_t *expected, uint64_t value, int success, int failure) {
    uint64_t wanted = *expected, old = locked_swap_if(words, wanted, value);
    if (old != wanted)
        *expected = old;
    return old == wanted;
}
