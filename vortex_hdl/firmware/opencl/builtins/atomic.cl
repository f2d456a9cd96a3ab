// The atomic functions of TYPE, under their OpenCL 1.0, 1.2 and 3.0 names.
//
// The hardware has one kind of atomic, which orders everything around it, so orders and scopes are ignored.
// Loads and stores are atomic instructions too: only those pass a core's cache, and only those make a lane
// that spins give way to the lane that it waits for. Those of 64 bits become calls of support/atomic.c.

#include "overloads.h"

#define T TYPE
#define U UNSIGNED(TYPE)
#define ORDER __ATOMIC_ACQ_REL
#define EACH_SHARED_SPACE(define, ...) \
    define(global, __VA_ARGS__) define(local, __VA_ARGS__) define(generic, __VA_ARGS__)

#define WORD(space) (volatile space U *)object
#define BITS_OF(value) __builtin_astype(value, U)
#define EXCHANGE(space, value) __builtin_astype(__atomic_exchange_n(WORD(space), BITS_OF(value), ORDER), T)
#define LOAD(space) __builtin_astype(__atomic_fetch_or(WORD(space), 0, ORDER), T)
#define FETCH(space, operation, value) __atomic_fetch_##operation((volatile space T *)object, value, ORDER)
#define SWAP_IF(space, expected, value) \
    __atomic_compare_exchange_n(WORD(space), &expected, BITS_OF(value), false, ORDER, __ATOMIC_ACQUIRE)

#define UNWRAP(...) __VA_ARGS__

// OpenCL 1.2's atomic_name, and 1.0's atom_name.
#define CLASSIC(space, name, parameters, body)                                                 \
    BUILTIN T atomic_##name(volatile space T *object UNWRAP parameters) { body; }              \
    BUILTIN T atom_##name(volatile space T *object UNWRAP parameters) { body; }

// OpenCL 3.0's atomic_name, and atomic_name_explicit with and without a scope.
#define OBJECT(space) volatile space JOIN(atomic_, T) *object
#define ORDERED(space, result, name, parameters, orders, body)                                 \
    BUILTIN result atomic_##name(OBJECT(space) UNWRAP parameters) { body; }                    \
    BUILTIN result atomic_##name##_explicit(OBJECT(space) UNWRAP parameters, UNWRAP orders) { body; } \
    BUILTIN result atomic_##name##_explicit(OBJECT(space) UNWRAP parameters, UNWRAP orders,    \
                                            memory_scope scope) { body; }
#define ONE_ORDER (memory_order order)
#define TWO_ORDERS (memory_order success, memory_order failure)

#define COMPARE_EXCHANGE(expected_space, space, name)                                          \
    ORDERED(space, bool, name, (, expected_space T *expected, T value), TWO_ORDERS,            \
            U seen = BITS_OF(*expected);                                                       \
            if (SWAP_IF(space, seen, value)) return true;                                      \
            *expected = __builtin_astype(seen, T);                                             \
            return false)

#define TRANSFERS(space, ...)                                                                  \
    BUILTIN void atomic_init(OBJECT(space), T value) { *(volatile space T *)object = value; }  \
    CLASSIC(space, xchg, (, T value), return EXCHANGE(space, value))                           \
    ORDERED(space, T, exchange, (, T value), ONE_ORDER, return EXCHANGE(space, value))         \
    ORDERED(space, void, store, (, T value), ONE_ORDER, (void)EXCHANGE(space, value))          \
    ORDERED(space, T, load, (), ONE_ORDER, return LOAD(space))                                 \
    EACH_WRITABLE_SPACE(COMPARE_EXCHANGE, space, compare_exchange_strong)                      \
    EACH_WRITABLE_SPACE(COMPARE_EXCHANGE, space, compare_exchange_weak)
EACH_SHARED_SPACE(TRANSFERS)

// For floats these are loops around a compare-and-swap.
#define ORDERED_FETCH(space, operation) \
    ORDERED(space, T, fetch_##operation, (, T value), ONE_ORDER, return FETCH(space, operation, value))
EACH_SHARED_SPACE(ORDERED_FETCH, add)
EACH_SHARED_SPACE(ORDERED_FETCH, sub)
EACH_SHARED_SPACE(ORDERED_FETCH, min)
EACH_SHARED_SPACE(ORDERED_FETCH, max)

#if !IS_FLOAT(T)
#define CLASSIC_FETCH(space, operation) \
    CLASSIC(space, operation, (, T value), return FETCH(space, operation, value))
#define INTEGER_ONLY(space, ...)                                                               \
    ORDERED_FETCH(space, and) ORDERED_FETCH(space, or) ORDERED_FETCH(space, xor)               \
    CLASSIC_FETCH(space, and) CLASSIC_FETCH(space, or) CLASSIC_FETCH(space, xor)               \
    CLASSIC_FETCH(space, add) CLASSIC_FETCH(space, sub) CLASSIC_FETCH(space, min) CLASSIC_FETCH(space, max) \
    CLASSIC(space, inc, (), return FETCH(space, add, 1))                                       \
    CLASSIC(space, dec, (), return FETCH(space, sub, 1))                                       \
    CLASSIC(space, cmpxchg, (, T expected, T value),                                           \
            U seen = expected; SWAP_IF(space, seen, value); return seen)
EACH_SHARED_SPACE(INTEGER_ONLY)
#endif

// An atomic_uintptr_t is an unsigned atomic that also steps by a ptrdiff_t, so `1` chooses these.
#if !IS_FLOAT(T) && !IS_SIGNED(T)
#define SIGNED_STEP(space, operation) \
    ORDERED(space, T, fetch_##operation, (, SIGNED(T) step), ONE_ORDER, return FETCH(space, operation, step))
EACH_SHARED_SPACE(SIGNED_STEP, add)
EACH_SHARED_SPACE(SIGNED_STEP, sub)
#endif

// An atomic_flag is an atomic_int.
#if IS_SIGNED(T) && BITS(T) == 32
#define FLAGS(space, ...)                                                                      \
    ORDERED(space, bool, flag_test_and_set, (), ONE_ORDER, return EXCHANGE(space, 1))          \
    ORDERED(space, void, flag_clear, (), ONE_ORDER, (void)EXCHANGE(space, 0))
EACH_SHARED_SPACE(FLAGS)
#endif
