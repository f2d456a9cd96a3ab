/* Atomics. The hardware has one kind, so the _block and _system forms are the same. */
#pragma once
#include "attributes.h"

#define __VX_ORDER __ATOMIC_ACQ_REL
#define __VX_UNWRAP(...) __VA_ARGS__
#define __VX_ATOMIC(name, T, parameters, ...)                                              \
    __VX_DEVICE T name(T *address, __VX_UNWRAP parameters) { __VA_ARGS__; }                \
    __VX_DEVICE T name##_block(T *address, __VX_UNWRAP parameters) { __VA_ARGS__; }        \
    __VX_DEVICE T name##_system(T *address, __VX_UNWRAP parameters) { __VA_ARGS__; }

#define __VX_FETCH(name, T, operation) \
    __VX_ATOMIC(name, T, (T value), return __atomic_fetch_##operation(address, value, __VX_ORDER))

#define __VX_SWAPS(T)                                                                                    \
    __VX_ATOMIC(atomicCAS, T, (T expected, T value),                                                     \
                __atomic_compare_exchange_n(address, &expected, value, false, __VX_ORDER, __ATOMIC_ACQUIRE); \
                return expected)

#define __VX_INTEGER_ATOMICS(T)                                                                          \
    __VX_FETCH(atomicAdd, T, add) __VX_FETCH(atomicSub, T, sub) __VX_FETCH(atomicMin, T, min)            \
    __VX_FETCH(atomicMax, T, max) __VX_FETCH(atomicAnd, T, and) __VX_FETCH(atomicOr, T, or)              \
    __VX_FETCH(atomicXor, T, xor) __VX_SWAPS(T)                                                          \
    __VX_ATOMIC(atomicExch, T, (T value), return __atomic_exchange_n(address, value, __VX_ORDER))

__VX_INTEGER_ATOMICS(int)
__VX_INTEGER_ATOMICS(unsigned)
__VX_INTEGER_ATOMICS(long long)
__VX_INTEGER_ATOMICS(unsigned long long)
__VX_SWAPS(unsigned short)
__VX_FETCH(atomicAdd, float, add)
__VX_ATOMIC(atomicExch, float, (float value),
            return __builtin_bit_cast(float, atomicExch((int *)address, __builtin_bit_cast(int, value))))

/* Programs for older GPUs define this themselves, so it is a template, which gives way to theirs. */
template <class = void> __VX_DEVICE double atomicAdd(double *address, double value) {
    return __atomic_fetch_add(address, value, __VX_ORDER);
}
__VX_DEVICE double atomicAdd_block(double *address, double value) { return atomicAdd<>(address, value); }
__VX_DEVICE double atomicAdd_system(double *address, double value) { return atomicAdd<>(address, value); }

#define __VX_WRAPPING(name, next)                                                                        \
    __VX_ATOMIC(name, unsigned, (unsigned limit), unsigned old = *address;                               \
                while (!__atomic_compare_exchange_n(address, &old, next, false, __VX_ORDER,              \
                                                    __ATOMIC_ACQUIRE)) {}                                \
                return old)

__VX_WRAPPING(atomicInc, old >= limit ? 0 : old + 1)
__VX_WRAPPING(atomicDec, old == 0 || old > limit ? limit : old - 1)
