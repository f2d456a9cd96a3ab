/* Applies the operation that the host names to pairs of 64-bit operands. */
#include <string.h>

#include "harness.h"

typedef union {
    uint64_t u64;
    int64_t i64;
    uint32_t u32;
    int32_t i32;
    double f64;
    float f32;
    _Float16 f16;
    _Complex float c64;
} value;

static const struct {
    char operation[24];
    uint32_t rounds;
    value operands[][2];
} *const input = INPUT;

#define OPERATIONS(X)                                                                                        \
    X(add, f64, a.f64 + b.f64) X(subtract, f64, a.f64 - b.f64)                                               \
    X(multiply, f64, a.f64 * b.f64) X(divide, f64, a.f64 / b.f64)                                            \
    X(compare, u32, (a.f64 < b.f64) | (a.f64 <= b.f64) << 1 | (a.f64 == b.f64) << 2 | (a.f64 != b.f64) << 3  \
                    | (a.f64 >= b.f64) << 4 | (a.f64 > b.f64) << 5                                          \
                    | __builtin_isunordered(a.f64, b.f64) << 6)                                              \
    X(f64_f32, f32, a.f64) X(f64_f16, f16, a.f64) X(f32_f64, f64, a.f32)                                     \
    X(f32_f16, f16, a.f32) X(f16_f32, f32, a.f16)                                                            \
    X(i32_f64, f64, a.i32) X(u32_f64, f64, a.u32) X(i64_f64, f64, a.i64) X(u64_f64, f64, a.u64)              \
    X(i64_f32, f32, a.i64) X(u64_f32, f32, a.u64)                                                            \
    X(f64_i32, i32, a.f64) X(f64_u32, u32, a.f64) X(f64_i64, i64, a.f64) X(f64_u64, u64, a.f64)              \
    X(f32_i64, i64, a.f32) X(f32_u64, u64, a.f32)                                                            \
    X(quotient, i64, a.i64 / b.i64) X(remainder, i64, a.i64 % b.i64)                                         \
    X(unsigned_quotient, u64, a.u64 / b.u64) X(unsigned_remainder, u64, a.u64 % b.u64)                       \
    X(product, u64, a.u64 * b.u64) X(shift_left, u64, a.u64 << b.u32 % 64)                                   \
    X(shift_right, u64, a.u64 >> b.u32 % 64) X(shift_signed, i64, a.i64 >> b.u32 % 64)                       \
    X(count_ones, u32, __builtin_popcountll(a.u64)) X(leading_zeros, u32, __builtin_clzll(a.u64 | 1))        \
    X(complex_product, c64, a.c64 * b.c64) X(complex_quotient, c64, a.c64 / b.c64)                           \
    X(power, f32, __builtin_powif(a.f32, b.i32))

#define KERNEL(name, type, expression)                                                                       \
    static void kernel_##name(void *unused) {                                                                \
        for (uint32_t round = 0; round < input->rounds; round++) {                                           \
            uint32_t index = round * thread_count() + thread_index();                                        \
            value a = input->operands[index][0], b = input->operands[index][1], result = {0};                \
            result.type = expression;                                                                        \
            ((value *)OUTPUT)[index] = result;                                                               \
        }                                                                                                    \
    }
OPERATIONS(KERNEL)

int main(void) {
#define RUN(name, type, expression)                                                                          \
    if (!strcmp(input->operation, #name))                                                                    \
        return on_every_thread(kernel_##name), 0;
    OPERATIONS(RUN)
    return 1;
}
