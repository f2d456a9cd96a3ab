// An instruction word, taken apart by its row of the table in isa/instructions.py.
#pragma once
#include "word.h"

struct Warp;

// Registers are numbered as one file, with the float registers from here.
constexpr unsigned FLOAT_BASE = 32, REGISTERS = 64;

struct Instruction {
    void (*execute)(Warp&, const Instruction&) = nullptr;
    // No instruction lies at an odd address.
    Word pc = 1;
    Word word = 0;
    // What the instruction lacks is x0, or an immediate of 0. So `second | immediate` is its second operand.
    Word immediate = 0;
    uint8_t target = 0, first = 0, second = 0, third = 0;
    // The `rm` field, or 0 if it has none.
    uint8_t rounding = 0;
    Unit unit = Unit::NONE;
    uint8_t operation = 0;

    template <class Op>
    bool is(Op other) const {
        return unit == unit_of(other) && operation == uint8_t(other);
    }

    bool is_atomic() const { return unit == Unit::AtomicOp; }
    bool is_floating() const {
        return unit == Unit::FpuOp || unit == Unit::FloatDivideOp || unit == Unit::SquareRootOp;
    }
    bool accesses() const { return is_atomic() || is(MemoryOp::LOAD) || is(MemoryOp::STORE); }
    bool stores() const { return accesses() && !is(MemoryOp::LOAD) && !is(AtomicOp::LR); }

    // The bytes that an access moves in each lane.
    Word size() const { return 1 << (extract(word, FUNCT3) & 3); }
    // What a load makes of those bytes.
    Word extended(Word bytes) const {
        return extract(word, FUNCT3) & 4 ? bytes & low_bits(8 * size()) : extend_sign(bytes, 8 * size());
    }
    Csr csr() const { return Csr(extract(word, FUNCT12)); }
};
