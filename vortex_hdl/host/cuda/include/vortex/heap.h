/* malloc and free in a kernel. A block's size is a power of two, and each size has a stack of freed ones. */
#pragma once
#pragma clang system_header
#include <stddef.h>

#include "attributes.h"

/* The compiler defines it, and the server sets it before the first launch. */
extern "C" __device__ char *__cuda_heap;

namespace __vx {

/* At the heap's start. host/server/cuda.py writes the first two. Places are offsets from there. */
struct Heap {
    unsigned used, size;
    /* A stack's top, below a count of its changes. That count tells a block from itself, come back again. */
    unsigned long long freed[32];
};

/* Before each block. */
struct __align__(16) BlockHeader {
    unsigned size_bits, next;
};

__VX_DEVICE BlockHeader *header_at(unsigned place) { return (BlockHeader *)(__cuda_heap + place); }

__VX_DEVICE unsigned read(unsigned *address) { return __atomic_load_n(address, __ATOMIC_ACQUIRE); }

template <class T> __VX_DEVICE bool replace(T *address, T &seen, T value) {
    return __atomic_compare_exchange_n(address, &seen, value, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}

__VX_DEVICE bool replace_top(unsigned size_bits, unsigned long long &seen, unsigned place) {
    return replace(&((Heap *)__cuda_heap)->freed[size_bits], seen, (seen | ~0u) + 1 + place);
}

}  // namespace __vx

static __device__ __inline__ __attribute__((nodebug)) void *malloc(size_t size) {
    __vx::Heap *heap = (__vx::Heap *)__cuda_heap;
    if (size > heap->size) return nullptr;
    unsigned size_bits = size > 16 ? 32 - __builtin_clz(size - 1) : 4;
    unsigned long long top = __vx::read((unsigned *)&heap->freed[size_bits]);
    while (unsigned(top) && !__vx::replace_top(size_bits, top, __vx::read(&__vx::header_at(top)->next))) {}
    if (unsigned(top)) return __vx::header_at(top) + 1;

    unsigned used = __vx::read(&heap->used), need = sizeof(__vx::BlockHeader) + (1u << size_bits);
    do {
        if (need > heap->size - used) return nullptr;
    } while (!__vx::replace(&heap->used, used, used + need));
    __vx::header_at(used)->size_bits = size_bits;
    return __vx::header_at(used) + 1;
}

static __device__ __inline__ __attribute__((nodebug)) void free(void *pointer) {
    if (!pointer) return;
    __vx::BlockHeader *header = (__vx::BlockHeader *)pointer - 1;
    unsigned long long top = 0;
    do __atomic_store_n(&header->next, top, __ATOMIC_RELAXED);
    while (!__vx::replace_top(header->size_bits, top, (char *)header - __cuda_heap));
}
