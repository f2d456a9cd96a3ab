/* The matrix unit's instructions, and the software that gives the same bits. See docs/matrix.md. */
#include "../../include/common/vx_quads.h"
#include "item.h"

#define FOR_QUADS __attribute__((always_inline, nodebug))
#define OUT_OF_LINE static __attribute__((noinline, nodebug, const))

FOR_QUADS uint __matrix_rank(void) { return __local_index(); }
FOR_QUADS uint __cuda_tile_rank(void) { return __local_index(); }

/* This is left only in a function that cannot be inlined into its kernel. */
__attribute__((noinline, nodebug)) uint __matrix_in_hardware(void) {
    return ((launch_t)CSR(MSCRATCH))->matrix_unit;
}

INLINE uint dot_in_software(uint format, uint a, uint b) {
    uint sum = 0;
#pragma unroll
    for (uint up = 0; up < 32; up += 8) {
        int x = format == __VX_U8 ? a << up >> 24 : (int)(a << up) >> 24;
        int y = format == __VX_I8 ? (int)(b << up) >> 24 : b << up >> 24;
        sum += x * y;
    }
    return sum;
}

/* All that counts of a factor when some term is not finite: its sign, and whether it is 0, finite or not. */
INLINE float class_of(uint half_word, uint infinite) {
    uint size = half_word & 0x7FFF;
    float kind = size > infinite ? NAN : size == infinite ? INFINITY : size != 0;
    return half_word & 0x8000 ? -kind : kind;
}

/* Rounds `size` times 2 ^ `exponent` to the nearest float, ties to even. */
INLINE uint rounded_float(uint size, int exponent) {
    float whole;
    __asm__("fcvt.s.wu %0, %1, rne" : "=fr"(whole) : "r"(size));
    int field = (as_uint(whole) >> 23) + exponent, lost = -149 - exponent;
    if (__builtin_expect(field - 1u < 254 && size, true))
        return as_uint(whole) + (exponent << 23);
    if (field > 0)
        return size ? as_uint(INFINITY) : 0;
    return lost > 0 ? (size + (1 << (lost - 1)) - 1 + (size >> lost & 1)) >> lost : size << -lost;
}

/* A half has `fraction` bits below its exponent. */
INLINE uint sum_in_software(int fraction, uint own_a, uint other_a, uint own_b, uint other_b, uint addend) {
    const int bias = (1 << (14 - fraction)) - 1;
    const uint infinite = (2 * bias + 1) << fraction, fields = infinite * 0x10001, ones = 0x10001 << fraction;
    uint a[] = {own_a, own_a >> 16, other_a, other_a >> 16};
    uint b[] = {own_b, own_b >> 16, other_b, other_b >> 16};

    /* A field of all ones carries into the sign's place. */
    uint carries = ((own_a & fields) + ones) | ((other_a & fields) + ones) | ((own_b & fields) + ones) |
                   ((other_b & fields) + ones) | ((addend & 0x7F800000) + 0x800000);
    if (__builtin_expect(carries & 0x80008000, false)) {
        float sum = as_float(addend) + 0.0f;
#pragma unroll
        for (int n = 0; n < 4; n++)
            sum += class_of(a[n], infinite) * class_of(b[n], infinite);
        return as_uint(sum);
    }

    /* Exponents are counted from the addend's least. Less those, a number's bits are its significand. */
#define STEPS(size, bits) ((int)((size) >> (bits)) - ((size) >> (bits) != 0))
    uint sizes[5], signs[5];
    int exponents[5], largest = exponents[4] = STEPS(addend & 0x7FFFFFFF, 23);
    sizes[4] = ((addend & 0x7FFFFFFF) - (largest << 23)) << (__VX_MATRIX_FRACTION_BITS - 23);
    signs[4] = (int)addend >> 31;
#pragma unroll
    for (int n = 0; n < 4; n++) {
        uint x = a[n] & 0x7FFF, y = b[n] & 0x7FFF;
        int x_steps = STEPS(x, fraction), y_steps = STEPS(y, fraction);
        sizes[n] = (x - (x_steps << fraction)) * (y - (y_steps << fraction));
        sizes[n] <<= __VX_MATRIX_FRACTION_BITS - 2 * fraction;
        signs[n] = (int)((a[n] ^ b[n]) << 16) >> 31;
        exponents[n] = sizes[n] ? x_steps + y_steps + 2 * (1 - bias) + 126 : 0;
        largest = exponents[n] > largest ? exponents[n] : largest;
    }
#undef STEPS

    int sum = 0;
#pragma unroll
    for (int n = 0; n < 5; n++) {
        uint distance = largest - exponents[n], kept = distance < 32 ? sizes[n] >> distance : 0;
        sum += (kept ^ signs[n]) - signs[n];
    }
    int unit = largest - 126 - __VX_MATRIX_FRACTION_BITS;
    return (sum & 0x80000000) | rounded_float(sum < 0 ? -sum : sum, unit);
}

#define IN_SOFTWARE(name, sum) \
    OUT_OF_LINE float name(uint own_a, uint other_a, uint own_b, uint other_b, float addend) { \
        uint c = as_uint(addend); \
        return as_float(sum); \
    }
#define BOTH_DOTS(format) dot_in_software(format, own_a, own_b) + dot_in_software(format, other_a, other_b)

IN_SOFTWARE(mma_f16_in_software, sum_in_software(10, own_a, other_a, own_b, other_b, c))
IN_SOFTWARE(mma_bf16_in_software, sum_in_software(7, own_a, other_a, own_b, other_b, c))
IN_SOFTWARE(mma_i8_in_software, c + BOTH_DOTS(__VX_I8))
IN_SOFTWARE(mma_u8_in_software, c + BOTH_DOTS(__VX_U8))

/* Volatile, so that loads stay where the program has them. LLVM would gather those of several steps ahead of
 * the first product, and run out of registers. */
FOR_QUADS float __matrix_multiply_add(
    uint format, uint in_hardware, uint own_a, uint other_a, uint own_b, uint other_b, float sum
) {
#define FORMAT(NAME, name) \
    if (format == __VX_##NAME && !in_hardware) \
        return mma_##name##_in_software(own_a, other_a, own_b, other_b, sum); \
    if (format == __VX_##NAME) \
        __asm__ volatile(VX_TEXT(VX_MMA_##NAME(%0, %1, %2, %3)) \
                         : "=fr"(sum) : "r"(own_a), "r"(own_b), "f"(sum));
    FORMAT(F16, f16) FORMAT(BF16, bf16) FORMAT(I8, i8) FORMAT(U8, u8)
#undef FORMAT
    return sum;
}

FOR_QUADS uint __matrix_dot(uint format, uint a, uint b) {
    if (!__matrix_in_hardware())
        return dot_in_software(format, a, b);
#define FORMAT(NAME) \
    if (format == __VX_##NAME) \
        __asm__(VX_TEXT(VX_DOT_##NAME(%0, %1, %2)) : "=r"(a) : "r"(a), "r"(b));
    FORMAT(I8) FORMAT(U8) FORMAT(I8_U8)
#undef FORMAT
    return a;
}

/* cl_khr_integer_dot_product */

INLINE __attribute__((overloadable)) uint saturated_sum(uint a, uint b) {
    return a + b < a ? UINT_MAX : a + b;
}
INLINE __attribute__((overloadable)) int saturated_sum(int a, int b) {
    return __builtin_elementwise_add_sat(a, b);
}

#define DOT_PRODUCTS(Sum, A, B, suffix, product) \
    BUILTIN Sum dot_4x8packed_##suffix(uint a, uint b) { return product; } \
    BUILTIN Sum dot(A a, B b) { return dot_4x8packed_##suffix(as_uint(a), as_uint(b)); } \
    BUILTIN Sum dot_acc_sat(A a, B b, Sum sum) { return saturated_sum(dot(a, b), sum); } \
    BUILTIN Sum dot_acc_sat_4x8packed_##suffix(uint a, uint b, Sum sum) { \
        return saturated_sum(dot_4x8packed_##suffix(a, b), sum); \
    }

DOT_PRODUCTS(uint, uchar4, uchar4, uu_uint, __matrix_dot(__VX_U8, a, b))
DOT_PRODUCTS(int, char4, char4, ss_int, __matrix_dot(__VX_I8, a, b))
DOT_PRODUCTS(int, char4, uchar4, su_int, __matrix_dot(__VX_I8_U8, a, b))
DOT_PRODUCTS(int, uchar4, char4, us_int, __matrix_dot(__VX_I8_U8, b, a))
