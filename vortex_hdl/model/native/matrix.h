// The arithmetic of one lane of the matrix unit. It has no branches, so the host computes many lanes at once.
#pragma once
#include <algorithm>
#include <cmath>

#include "floating.h"

#define PER_LANE __attribute__((always_inline)) inline

constexpr bool divides_a_quad(Mask lanes) { return (lanes & 0x1111'1111) * low_bits(QUAD) != lanes; }

PER_LANE Word dot(DotOp operation, Word a, Word b) {
    const auto byte = [](Word word, unsigned place, bool is_signed) -> Word {
        return is_signed ? extend_sign(word >> 8 * place, 8) : word >> 8 * place & 0xFF;
    };
    const auto product = [&](unsigned place) {
        return byte(a, place, operation != DotOp::U8) * byte(b, place, operation == DotOp::I8);
    };
    return product(0) + product(1) + product(2) + product(3);
}

// A number, and the exponent by which it may place the window. A double holds each product exactly.
struct Term {
    double value;
    int exponent;
};

// Lower than that of any addend, even in a product with the largest number.
constexpr int EXPONENT_OF_ZERO = -1000;

PER_LANE double power_of_two(int exponent) { return std::bit_cast<double>(uint64_t(1023 + exponent) << 52); }

PER_LANE Term addend_of(Word bits) {
    return {std::bit_cast<float>(bits), std::max<int>(bits >> 23 & 0xFF, 1) - 127};
}

template <MatrixOp operation>
PER_LANE Term factor_of(Word half) {
    constexpr int FRACTION = operation == MatrixOp::F16 ? 10 : 7, BIAS = (1 << (14 - FRACTION)) - 1;
    const Word bits = half & 0x7FFF;
    const int field = bits >> FRACTION;
    // In a float's place, the bits have the right fraction. A multiplication then mends the exponent.
    const Word placed = (half & 0x8000) << 16 | bits << (23 - FRACTION) | (field > 2 * BIAS ? INFINITE : 0);
    return {std::bit_cast<float>(placed) * power_of_two(127 - BIAS),
            bits ? std::max(field, 1) - BIAS : EXPONENT_OF_ZERO};
}

// `c`, plus the products of a row and a column that are two words each.
template <MatrixOp operation>
PER_LANE Word multiply_add(Word a0, Word a1, Word b0, Word b1, Word c) {
    if constexpr (operation == MatrixOp::I8 || operation == MatrixOp::U8) {
        const DotOp kind = operation == MatrixOp::I8 ? DotOp::I8 : DotOp::U8;
        return c + dot(kind, a0, b0) + dot(kind, a1, b1);
    } else {
        const auto product = [](Word a, Word b) __attribute__((always_inline)) {
            const Term x = factor_of<operation>(a), y = factor_of<operation>(b);
            return Term{x.value * y.value, x.exponent + y.exponent};
        };
        const Term p = product(a0, b0), q = product(a0 >> 16, b0 >> 16), r = product(a1, b1),
                   s = product(a1 >> 16, b1 >> 16), addend = addend_of(c);
        const int of_products = std::max(std::max(p.exponent, q.exponent), std::max(r.exponent, s.exponent));
        const int largest = std::max(of_products, addend.exponent);
        const double scale = power_of_two(int(FRACTION_BITS) - largest);
        const auto kept = [=](Term term) { return std::trunc(term.value * scale); };
        // The sum is exact, and makes of infinities what IEEE 754 does. Adding 0 leaves no negative zero.
        const double sum = kept(p) + kept(q) + kept(r) + kept(s) + kept(addend) + 0.0;
        const Word bits = std::bit_cast<Word>(float(sum * power_of_two(largest - int(FRACTION_BITS))));
        return is_nan(bits) ? CANONICAL_NAN : bits;
    }
}

#undef PER_LANE
