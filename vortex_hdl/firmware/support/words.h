/* Operations on integers of one and two words that compile to no branch, so that a warp stays together. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline, unused))
#define RARELY(condition) __builtin_expect((condition), 0)

#define TOP_BIT 0x80000000u

/* Works out both values and then chooses, where `?:` might branch around one. */
#define CHOOSE(condition, yes, no)                                                                           \
    ({                                                                                                       \
        __typeof__((yes) + (no)) yes_ = (yes), no_ = (no);                                                   \
        (condition) ? yes_ : no_;                                                                            \
    })

/* The value itself. The optimiser cannot see through this, so it keeps the instructions as they are
   written. */
INLINE uint32_t opaque(uint32_t value) {
    __asm__("" : "+r"(value));
    return value;
}

INLINE uint32_t high_word(uint64_t value) { return value >> 32; }
INLINE uint64_t join(uint32_t high, uint32_t low) { return (uint64_t)high << 32 | low; }
INLINE uint64_t word_product(uint32_t a, uint32_t b) { return (uint64_t)a * b; }

INLINE int at_most(int value, int limit) { return value < limit ? value : limit; }
INLINE int at_least(int value, int limit) { return value > limit ? value : limit; }

INLINE uint32_t single_bits(float value) { return __builtin_bit_cast(uint32_t, value); }
INLINE float single_of(uint32_t bits) { return __builtin_bit_cast(float, bits); }

/* For a value that is not zero. */
INLINE int leading_zeros(uint32_t value) {
#ifdef __riscv_zbb
    return __builtin_clz(value | 1);
#else
    /* The FPU counts them. With the second bit clear, no rounding can carry into the exponent. */
    return (127 + 31 - (single_bits(value & ~(value >> 1)) >> 23)) & 31;
#endif
}

/* The bits that a shift by a count from 0 to 31 moves out of a word, where they land in its neighbour. */
INLINE uint32_t spilled_left(uint32_t value, int count) { return value >> 1 >> (31 - count); }
INLINE uint32_t spilled_right(uint32_t value, int count) { return value << 1 << (31 - count); }

INLINE uint64_t short_shift_left(uint64_t value, int count) {
    return join(high_word(value) << count | spilled_left(value, count), (uint32_t)value << count);
}

/* Shifts right by any count from 0 up, and keeps in bit 0 whether anything was lost. */
INLINE uint64_t shift_sticky(uint64_t value, int count) {
    count = at_most(count, 63);
    bool far = count & 32;
    uint32_t lost = CHOOSE(far, (uint32_t)value, 0), low = CHOOSE(far, high_word(value), (uint32_t)value);
    uint32_t high = CHOOSE(far, 0, high_word(value));
    count &= 31;
    lost |= spilled_right(low, count);
    return join(high >> count, low >> count | spilled_right(high, count) | (lost != 0));
}

/* a * b / 2^64, less up to 3. */
INLINE uint64_t upper_product(uint64_t a, uint64_t b) {
    return word_product(high_word(a), high_word(b)) + high_word(word_product(high_word(a), b)) +
           high_word(word_product(a, high_word(b)));
}

/* The high word of a product. The compiler misses these instructions when a factor comes from outside a
   loop. */
#ifdef __riscv
#define HIGH_PRODUCT(instruction, a, b)                                                                      \
    ({                                                                                                       \
        int32_t high;                                                                                        \
        __asm__(#instruction " %0, %1, %2" : "=r"(high) : "r"(a), "r"(b));                                   \
        high;                                                                                                \
    })
#else
#define HIGH_PRODUCT(instruction, a, b) (int32_t)((int64_t)(a) * (b) >> 32)
#endif

INLINE int64_t signed_upper_product(int64_t a, int64_t b) {
    int32_t a_high = high_word(a), b_high = high_word(b);
    int64_t top = join(HIGH_PRODUCT(mulh, a_high, b_high), high_word(a) * high_word(b));
    return top + HIGH_PRODUCT(mulhsu, a_high, (uint32_t)b) + HIGH_PRODUCT(mulhsu, b_high, (uint32_t)a);
}
