// Integer operations of one lane.
#pragma once
#include <algorithm>

#include "word.h"

constexpr Word compute(AluOp operation, Word a, Word b) {
    switch (operation) {
    case AluOp::ADD: return a + b;
    case AluOp::SUB: return a - b;
    case AluOp::SLT: return int32_t(a) < int32_t(b);
    case AluOp::SLTU: return a < b;
    case AluOp::AND: return a & b;
    case AluOp::OR: return a | b;
    case AluOp::XOR: return a ^ b;
    case AluOp::SLL: return a << (b & 31);
    case AluOp::SRL: return a >> (b & 31);
    case AluOp::SRA: return int32_t(a) >> (b & 31);
    case AluOp::CZERO_EQZ: return b ? a : 0;
    case AluOp::CZERO_NEZ: return b ? 0 : a;
    }
}

constexpr Word compute(MultiplyOp operation, Word a, Word b) {
    switch (operation) {
    case MultiplyOp::MUL: return a * b;
    case MultiplyOp::MULH: return int64_t{int32_t(a)} * int32_t(b) >> 32;
    case MultiplyOp::MULHSU: return int64_t{int32_t(a)} * b >> 32;
    case MultiplyOp::MULHU: return uint64_t{a} * b >> 32;
    }
}

// In 64 bits, the most negative word over -1 does not overflow, and wraps to itself as RISC-V asks.
constexpr Word compute(DivideOp operation, Word a, Word b) {
    switch (operation) {
    case DivideOp::DIV: return b ? int64_t{int32_t(a)} / int32_t(b) : -1;
    case DivideOp::DIVU: return b ? a / b : -1;
    case DivideOp::REM: return b ? int64_t{int32_t(a)} % int32_t(b) : a;
    case DivideOp::REMU: return b ? a % b : a;
    }
}

// Whether a branch is taken. Bit 0 of `funct3` inverts the comparison that the others choose.
constexpr bool condition(Word funct3, Word a, Word b) {
    const bool holds = funct3 < 4 ? a == b : funct3 < 6 ? int32_t(a) < int32_t(b) : a < b;
    return holds != (funct3 & 1);
}

// The word that an atomic stores, if it stores, from the word that it found and its operand.
constexpr Word update(AtomicOp operation, Word found, Word operand) {
    switch (operation) {
    case AtomicOp::LR: return found;
    case AtomicOp::SC:
    case AtomicOp::CAS:
    case AtomicOp::SWAP: return operand;
    case AtomicOp::ADD: return found + operand;
    case AtomicOp::XOR: return found ^ operand;
    case AtomicOp::OR: return found | operand;
    case AtomicOp::AND: return found & operand;
    case AtomicOp::MIN: return std::min<int32_t>(found, operand);
    case AtomicOp::MAX: return std::max<int32_t>(found, operand);
    case AtomicOp::MINU: return std::min(found, operand);
    case AtomicOp::MAXU: return std::max(found, operand);
    }
}
