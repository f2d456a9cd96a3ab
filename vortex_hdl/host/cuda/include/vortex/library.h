/* The parts of the C library that a kernel has, and the standard headers that a CUDA source has without
 * asking. */
#pragma once
#pragma clang system_header
#include <stddef.h>

#include "attributes.h"
#include "heap.h"

extern "C" {
__device__ int printf(const char *format, ...);

__device__ void __cuda_trap();
__device__ unsigned long long __cuda_cycles();
/* The compiler defines it, and the server reads it after a trap. */
extern __device__ const char *__cuda_failed_assertion;
}

#ifdef __CUDACC_RDC__
/* Clang registers a file's device code only if that has a kernel or a variable. */
static __device__ __attribute__((used)) char __cuda_registered;
#endif

static __VX_DEVICE void __assert_fail(const char *condition, const char *, unsigned, const char *) {
    __cuda_failed_assertion = condition;
    __cuda_trap();
}

static __VX_DEVICE void *memcpy(void *to, const void *from, size_t size) {
    return __builtin_memcpy(to, from, size);
}
static __VX_DEVICE void *memset(void *to, int byte, size_t size) { return __builtin_memset(to, byte, size); }
static __VX_DEVICE long clock() { return __cuda_cycles(); }
static __VX_DEVICE long long clock64() { return __cuda_cycles(); }
static __VX_DEVICE void __trap() { __cuda_trap(); }
static __VX_DEVICE void __nanosleep(unsigned) {}

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <initializer_list>
#include <new>

/* Not every C library has these. A template gives way to those that do. */
template <class T> __host__ inline T rsqrt(T x) { return 1 / sqrt(x); }
template <class = void> __host__ inline float rsqrtf(float x) { return 1 / sqrtf(x); }
