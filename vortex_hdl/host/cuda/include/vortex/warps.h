/* Shuffles and votes in a warp of 32 threads.
 *
 * The native ones are instructions on 32 lanes, and the compiler folds them onto fewer. Where it cannot, each
 * thread posts its value in shared memory between two meetings of the warp. A meeting is for the lanes that a
 * mask names, or with a mask of 0 for whichever lanes come.
 */
#pragma once
#include "threads.h"

/* compiler/cuda/warps.py answers the first for each kernel, and the firmware's cuda.cl has the others. */
extern "C" __device__ bool __cuda_is_native();
extern "C" __device__ unsigned __cuda_thread_rank();
extern "C" __device__ unsigned __cuda_lane();
extern "C" __device__ unsigned __cuda_meet(unsigned mask);
extern "C" __device__ void __cuda_native_meet();
extern "C" __device__ unsigned __cuda_native_shuffle(unsigned value, unsigned lane);
extern "C" __device__ unsigned __cuda_native_ballot(unsigned predicate);

/* A launch gives these an element for each thread. */
extern __shared__ unsigned __cuda_posted_words[];
extern __shared__ unsigned char __cuda_posted_votes[];

namespace __vx {

__VX_DEVICE unsigned lane() { return __cuda_lane(); }
__VX_DEVICE unsigned first_of_warp() { return __cuda_thread_rank() & ~31u; }

/* A block's last warp may be short. */
__VX_DEVICE unsigned existing_lanes() {
    unsigned count = block_threads() - first_of_warp();
    return count < 32 ? (1u << count) - 1 : ~0u;
}

__VX_DEVICE unsigned shuffle_word(unsigned mask, unsigned word, unsigned source) {
    if (__cuda_is_native()) return __cuda_native_shuffle(word, source);
    __cuda_meet(mask);
    __cuda_posted_words[__cuda_thread_rank()] = word;
    __cuda_meet(mask);
    return __cuda_posted_words[first_of_warp() + source];
}

template <class T> __VX_DEVICE T shuffle(unsigned mask, T value, unsigned source) {
    unsigned words[(sizeof(T) + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof(T));
    if (sizeof(T) <= 8) {
        words[0] = shuffle_word(mask, words[0], source);
        if (sizeof(T) > 4) words[sizeof(T) > 4] = shuffle_word(mask, words[sizeof(T) > 4], source);
    } else {
        for (unsigned index = 0; index < sizeof words / 4; index++)
            words[index] = shuffle_word(mask, words[index], source);
    }
    __builtin_memcpy(&value, words, sizeof(T));
    return value;
}

__VX_DEVICE unsigned ballot(unsigned mask, bool predicate) {
    unsigned lanes = 0;
    if (__cuda_is_native()) {
        lanes = __cuda_native_ballot(predicate);
    } else {
        __cuda_meet(mask);
        /* A lane's byte lies so that one shift of each word brings four votes to their bits. */
        __cuda_posted_votes[first_of_warp() + lane() % 8 * 4 + lane() / 8] = predicate;
        unsigned here = __cuda_meet(mask) & existing_lanes();
        const unsigned *fours = (const unsigned *)(__cuda_posted_votes + first_of_warp());
        for (int four = 0; four < 8; four++) lanes |= (fours[four] & 0x01010101) << four;
        lanes &= here;
    }
    return mask ? lanes & mask : lanes;
}

/* Calls `visit` with each lane that takes part, and its value. */
template <class T, class Visit> __VX_DEVICE void each_lane(unsigned mask, T value, Visit visit) {
    unsigned lanes = ballot(mask, true);
    for (unsigned source = 0; source < 32; source++) {
        T other = shuffle(mask, value, source);
        if (lanes >> source & 1) visit(source, other);
    }
}

}  // namespace __vx

__VX_DEVICE void __syncwarp(unsigned mask = ~0u) {
    if (__cuda_is_native()) __cuda_native_meet();
    else __cuda_meet(mask);
}

__VX_DEVICE unsigned __activemask() {
    return __cuda_is_native() ? __cuda_native_ballot(1) : __cuda_meet(0) & __vx::existing_lanes();
}

__VX_DEVICE unsigned __ballot_sync(unsigned mask, int predicate) { return __vx::ballot(mask, predicate); }
__VX_DEVICE int __any_sync(unsigned mask, int predicate) { return __vx::ballot(mask, predicate) != 0; }
__VX_DEVICE int __all_sync(unsigned mask, int predicate) { return __vx::ballot(mask, !predicate) == 0; }
__VX_DEVICE unsigned __ballot(int predicate) { return __ballot_sync(0, predicate); }
__VX_DEVICE int __any(int predicate) { return __any_sync(0, predicate); }
__VX_DEVICE int __all(int predicate) { return __all_sync(0, predicate); }

/* `width` divides the warp into segments. `first` and `last` are the lanes at the ends of this thread's. */
#define __VX_SHUFFLE(name, source)                                                                       \
    template <class T> __VX_DEVICE T name##_sync(unsigned mask, T value, unsigned by, int width = 32) {  \
        unsigned lane = __vx::lane(), first = lane & -width, last = first + width - 1;                   \
        by %= 32;                                                                                        \
        return __vx::shuffle(mask, value, source);                                                       \
    }                                                                                                    \
    template <class T> __VX_DEVICE T name(T value, unsigned by, int width = 32) {                        \
        return name##_sync(0, value, by, width);                                                         \
    }

__VX_SHUFFLE(__shfl, first | (by & (last - first)))
__VX_SHUFFLE(__shfl_up, lane >= first + by ? lane - by : lane)
__VX_SHUFFLE(__shfl_down, lane + by <= last ? lane + by : lane)
__VX_SHUFFLE(__shfl_xor, (lane ^ by) <= last ? lane ^ by : lane)

template <class T> __VX_DEVICE unsigned __match_any_sync(unsigned mask, T value) {
    unsigned long long bits = 0;
    unsigned same = 0;
    __builtin_memcpy(&bits, &value, sizeof(T));
    __vx::each_lane(mask, bits, [&](unsigned lane, unsigned long long other) {
        same |= unsigned(other == bits) << lane;
    });
    return same;
}

template <class T> __VX_DEVICE unsigned __match_all_sync(unsigned mask, T value, int *all_same) {
    unsigned lanes = __vx::ballot(mask, true);
    *all_same = __match_any_sync(mask, value) == lanes;
    return *all_same ? mask : 0;
}

#define __VX_REDUCTION(name, T, identity, combined)                      \
    __VX_DEVICE T __reduce_##name##_sync(unsigned mask, T value) {       \
        T a = identity;                                                  \
        __vx::each_lane(mask, value, [&](unsigned, T b) { a = combined; }); \
        return a;                                                        \
    }

__VX_REDUCTION(add, int, 0, unsigned(a) + b)
__VX_REDUCTION(add, unsigned, 0, a + b)
__VX_REDUCTION(min, int, value, a < b ? a : b)
__VX_REDUCTION(min, unsigned, value, a < b ? a : b)
__VX_REDUCTION(max, int, value, a > b ? a : b)
__VX_REDUCTION(max, unsigned, value, a > b ? a : b)
__VX_REDUCTION(and, unsigned, value, a & b)
__VX_REDUCTION(or, unsigned, 0, a | b)
__VX_REDUCTION(xor, unsigned, 0, a ^ b)
