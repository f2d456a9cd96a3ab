// Shortcuts to the results of floating.h, on the host's own unit, which rounds to nearest even.
//
// A shortcut is `sure` only where its result is provably SoftFloat's, and no flag but inexact can arise.
// Other lanes go to SoftFloat. Exactness is tested in double, which holds a product of floats exactly.
// The code avoids && and ||, whose branches would keep the compiler from computing lanes side by side.
#pragma once
#include <cmath>

#include "floating.h"

namespace host {

struct Result {
    Word bits;
    Word inexact, sure;
};

inline float number(Word bits) { return std::bit_cast<float>(bits); }
inline Word bits_of(float value) { return std::bit_cast<Word>(value); }

// A finite result above the smallest normal number has neither overflowed nor underflowed.
inline Result rounded(float result, bool exact, bool is_true_zero, Rounding rounding) {
    const Word size = magnitude(bits_of(result));
    const bool in_range = (size > SMALLEST_NORMAL) & (size < INFINITE);
    return {bits_of(result), !exact, Word((in_range | is_true_zero) & (rounding == Rounding::NEAREST_EVEN))};
}

// A sum is exact if both terms can be had back from it, since subtracting the larger one is always exact.
// A product that all but cancels a `c` of 2^-100 or more leaves a multiple of 2^-149, so 0 is then exact.
inline Result fused(float a, float b, float c, Rounding rounding) {
    const float result = std::fma(a, b, c);
    const double product = double{a} * b, sum = result;
    const bool exact = (sum - product == c) & (sum - c == product);
    const bool cannot_underflow = (a == 0) | (b == 0) | (c >= 0x1p-100f) | (c <= -0x1p-100f);
    return rounded(result, exact, (result == 0) & cannot_underflow, rounding);
}

inline Result from_integer(double value, Rounding rounding) {
    return rounded(value, float(value) == value, value == 0, rounding);
}

inline Result to_integer(float a, bool in_range, Rounding rounding) {
    const float value = in_range ? a : 0;
    const float whole = rounding == Rounding::TOWARD_ZERO ? std::trunc(value)
                        : rounding == Rounding::DOWN      ? std::floor(value)
                        : rounding == Rounding::UP        ? std::ceil(value)
                                                          : std::rint(value);
    return {Word(int32_t(whole)), whole != value, Word(in_range & (rounding != Rounding::NEAREST_AWAY))};
}

inline Result compute(FpuOp operation, Word first, Word second, Word third, Rounding rounding) {
    const float a = number(first), b = number(second), c = number(third);
    const Word ordered = Word(!is_nan(first)) & Word(!is_nan(second));
    if (is_bitwise(operation)) return {::compute(operation, first, second, third), false, true};
    switch (operation) {
    case FpuOp::MADD: return fused(a, b, c, rounding);
    case FpuOp::MSUB: return fused(a, b, -c, rounding);
    case FpuOp::NMSUB: return fused(-a, b, c, rounding);
    case FpuOp::NMADD: return fused(-a, b, -c, rounding);
    case FpuOp::ADD: return fused(a, 1, b, rounding);
    case FpuOp::SUB: return fused(a, 1, -b, rounding);
    case FpuOp::MUL: return fused(a, b, -0.0f, rounding);
    case FpuOp::MIN:
    case FpuOp::MAX: return {extreme(operation, first, second), false, ordered};
    case FpuOp::FROM_INT: return from_integer(int32_t(first), rounding);
    case FpuOp::FROM_UINT: return from_integer(first, rounding);
    case FpuOp::LE: return {a <= b, false, ordered};
    case FpuOp::LT: return {a < b, false, ordered};
    case FpuOp::EQ: return {a == b, false, ordered};
    case FpuOp::TO_INT: return to_integer(a, std::fabs(a) < 0x1p31f, rounding);
    case FpuOp::TO_UINT: return to_integer(a, (a >= 0) & (a < 0x1p31f), rounding);
    default: return {0, false, false};
    }
}

inline Result compute(FloatDivideOp, Word first, Word second, Word, Rounding rounding) {
    const float a = number(first), b = number(second), quotient = a / b;
    const bool is_zero = (a == 0) & (quotient == 0);
    return rounded(quotient, is_zero | (double{quotient} * b == a), is_zero, rounding);
}

inline Result compute(SquareRootOp, Word first, Word, Word, Rounding rounding) {
    const float a = number(first), root = std::sqrt(a);
    return rounded(root, double{root} * root == a, a == 0, rounding);
}

}  // namespace host
