/* The integer operations that RV32IM lacks, under the names that clang calls. */
#include <stdint.h>
#include <stdlib.h>

#include "words.h"

/* One 16-bit digit of (*rest * 2^16 + next) / divisor, whose top bit is set. *rest gets the remainder. */
static inline uint32_t divide_digit(uint32_t *rest, uint32_t next, uint32_t divisor) {
    /* The divisor's upper half suggests a digit that is at most two too large. */
    uint32_t digit = *rest / (divisor >> 16);
    int64_t remainder = ((uint64_t)*rest << 16 | next) - (uint64_t)digit * divisor;
    for (; remainder < 0; digit--)
        remainder += divisor;
    *rest = remainder;
    return digit;
}

/* For a quotient that fits 32 bits. */
static uint32_t divide_by_word(uint64_t dividend, uint32_t divisor) {
    int shift = leading_zeros(divisor);
    dividend <<= shift;
    divisor <<= shift;
    uint32_t rest = dividend >> 32;
    uint32_t upper = divide_digit(&rest, (uint32_t)dividend >> 16, divisor);
    return upper << 16 | divide_digit(&rest, dividend & 0xFFFF, divisor);
}

/* Division by zero gives what the hardware's does: all ones, and the dividend as remainder. */
__attribute__((noinline)) static uint64_t divide(uint64_t dividend, uint64_t divisor) {
    uint32_t high = dividend >> 32, word = divisor;
    if (!divisor)
        return UINT64_MAX;
    if (!(divisor >> 32)) {
        if (!high)
            return (uint32_t)dividend / word;
        return join(high / word, divide_by_word(join(high % word, dividend), word));
    }
    /* Dividing by the divisor's top 32 bits gives a quotient that is right or one too large. */
    int dropped = 32 - leading_zeros(divisor >> 32);
    uint32_t quotient = divide_by_word(dividend >> dropped, divisor >> dropped);
    quotient -= quotient != 0;
    return (uint64_t)quotient + (dividend - quotient * divisor >= divisor);
}

static inline uint64_t negate_if(int negative, uint64_t value) { return negative ? -value : value; }
static inline uint64_t size_of(int64_t value) { return negate_if(value < 0, value); }

uint64_t __udivdi3(uint64_t a, uint64_t b) { return divide(a, b); }
uint64_t __umoddi3(uint64_t a, uint64_t b) { return a - divide(a, b) * b; }

int64_t __divdi3(int64_t a, int64_t b) { return negate_if(b && (a ^ b) < 0, divide(size_of(a), size_of(b))); }
int64_t __moddi3(int64_t a, int64_t b) { return a - (uint64_t)__divdi3(a, b) * b; }

/* clang calls the rest only when it optimises for size. At this file's level it expands them in place. */
uint64_t __muldi3(uint64_t a, uint64_t b) { return a * b; }
uint64_t __ashldi3(uint64_t value, int count) { return value << count; }
uint64_t __lshrdi3(uint64_t value, int count) { return value >> count; }
int64_t __ashrdi3(int64_t value, int count) { return value >> count; }

int __popcountsi2(uint32_t value) { return __builtin_popcount(value); }
int __popcountdi2(uint64_t value) { return __builtin_popcountll(value); }
int __clzsi2(uint32_t value) { return __builtin_clz(value); }
int __clzdi2(uint64_t value) { return __builtin_clzll(value); }
int __ctzsi2(uint32_t value) { return __builtin_ctz(value); }
int __ctzdi2(uint64_t value) { return __builtin_ctzll(value); }

__attribute__((weak)) int abs(int value) { return value < 0 ? -value : value; }
__attribute__((weak)) long labs(long value) { return value < 0 ? -value : value; }
__attribute__((weak)) long long llabs(long long value) { return size_of(value); }
