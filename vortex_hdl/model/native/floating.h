// Floating-point operations of one lane, on bit patterns. Berkeley SoftFloat defines the arithmetic.
#pragma once
#include "word.h"

constexpr Word INFINITE = 0x7F80'0000, QUIET = 0x0040'0000, SMALLEST_NORMAL = 0x0080'0000;
constexpr Word CANONICAL_NAN = INFINITE | QUIET;
// Of the flags in `fflags`, which SoftFloat numbers as RISC-V does.
constexpr Word INEXACT = 1;

// Found by Python. The rounding mode and the flags are global variables there.
inline SoftFloat soft;

constexpr Word magnitude(Word a) { return a & ~SIGN; }
constexpr bool is_nan(Word a) { return magnitude(a) > INFINITE; }

// These neither round nor raise a flag.
constexpr bool is_bitwise(FpuOp operation) {
    using enum FpuOp;
    return operation == MOVE || operation == SGNJ || operation == SGNJN || operation == SGNJX ||
           operation == CLASS;
}

constexpr Word classify(Word a) {
    if (is_nan(a)) return a & QUIET ? 1 << 9 : 1 << 8;
    const unsigned rank = (magnitude(a) > 0) + (magnitude(a) >= SMALLEST_NORMAL) + (magnitude(a) == INFINITE);
    return a & SIGN ? 1 << (3 - rank) : 1 << (4 + rank);
}

// The lesser or the greater of two numbers, of which -0 is less than +0.
constexpr Word extreme(FpuOp operation, Word a, Word b) {
    const auto rank = [](Word value) { return value & SIGN ? ~value : value | SIGN; };
    return (rank(a) < rank(b)) == (operation == FpuOp::MIN) ? a : b;
}

inline Word compute(FpuOp operation, Word a, Word b, Word c) {
    switch (operation) {
    case FpuOp::MADD: return soft.f32_mulAdd(a, b, c);
    case FpuOp::MSUB: return soft.f32_mulAdd(a, b, c ^ SIGN);
    case FpuOp::NMSUB: return soft.f32_mulAdd(a ^ SIGN, b, c);
    case FpuOp::NMADD: return soft.f32_mulAdd(a ^ SIGN, b, c ^ SIGN);
    case FpuOp::ADD: return soft.f32_add(a, b);
    case FpuOp::SUB: return soft.f32_sub(a, b);
    case FpuOp::MUL: return soft.f32_mul(a, b);
    case FpuOp::MOVE: return a;
    case FpuOp::SGNJ: return magnitude(a) | (b & SIGN);
    case FpuOp::SGNJN: return magnitude(a) | (~b & SIGN);
    case FpuOp::SGNJX: return a ^ (b & SIGN);
    case FpuOp::CLASS: return classify(a);
    case FpuOp::MIN:
    case FpuOp::MAX:
        soft.f32_eq(a, b);  // for its flag: invalid on a signalling NaN
        if (is_nan(a)) return is_nan(b) ? CANONICAL_NAN : b;
        return is_nan(b) ? a : extreme(operation, a, b);
    case FpuOp::FROM_INT: return soft.i32_to_f32(a);
    case FpuOp::FROM_UINT: return soft.ui32_to_f32(a);
    case FpuOp::LE: return soft.f32_le(a, b);
    case FpuOp::LT: return soft.f32_lt(a, b);
    case FpuOp::EQ: return soft.f32_eq(a, b);
    case FpuOp::TO_INT: return soft.f32_to_i32(a, *soft.softfloat_roundingMode, true);
    case FpuOp::TO_UINT: return soft.f32_to_ui32(a, *soft.softfloat_roundingMode, true);
    }
}

inline Word compute(FloatDivideOp, Word a, Word b, Word) { return soft.f32_div(a, b); }
inline Word compute(SquareRootOp, Word a, Word, Word) { return soft.f32_sqrt(a); }
