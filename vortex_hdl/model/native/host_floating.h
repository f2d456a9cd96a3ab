// Shortcuts to the results of floating.h, on the host's own unit, which rounds to nearest even.
//
// A shortcut is `sure` only where its result is provably SoftFloat's, and no flag but inexact can arise.
// Other lanes go to SoftFloat. Everything is computed in double, which holds a product of floats exactly.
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
inline Result rounded(double value, bool exact, bool sure, Rounding rounding) {
    const Word bits = bits_of(value);
    const Word size = magnitude(bits);
    const bool in_range = (size > SMALLEST_NORMAL) & (size < INFINITE);
    return {bits, !exact, Word(sure & (in_range | (value == 0)) & (rounding == Rounding::NEAREST_EVEN))};
}

// Rounding twice errs only if the first rounding lands half-way between two floats. A sum is exact if both
// terms can be had back from it, since subtracting the larger one is always exact.
inline Result fused(float a, float b, float c, Rounding rounding) {
    const double product = double{a} * b, sum = product + c;
    const bool sum_is_exact = (sum - product == c) & (sum - c == product);
    const bool half_way = (std::bit_cast<uint64_t>(sum) & low_bits(29)) == 1 << 28;
    return rounded(sum, sum_is_exact & (float(sum) == sum), sum_is_exact | !half_way, rounding);
}

inline Result from_integer(double value, Rounding rounding) {
    return rounded(value, float(value) == value, true, rounding);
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

// A quotient or a root may be rounded twice, since a double has over twice the digits of a float, plus two.
inline Result compute(FloatDivideOp, Word first, Word second, Word, Rounding rounding) {
    const double a = number(first), b = number(second), quotient = a / b;
    return rounded(quotient, float(quotient) * b == a, magnitude(second) < INFINITE, rounding);
}

inline Result compute(SquareRootOp, Word first, Word, Word, Rounding rounding) {
    const double a = number(first), root = std::sqrt(a), result = float(root);
    return rounded(root, result * result == a, true, rounding);
}

}  // namespace host
