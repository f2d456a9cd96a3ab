// The shadow of an integer result, from those of its operands.
//
// Uninitialised bits are followed one by one, so that a structure's padding or the unused half of a word
// raises no alarm. A pointer keeps its variable through sums, and through masks that leave it within it.
#pragma once
#include "integer.h"
#include "variables.h"

struct Operand {
    Word value;
    Shadow shadow;

    Word known_ones() const { return value & ~shadow.undefined; }
    Word known_zeros() const { return ~value & ~shadow.undefined; }
};

constexpr Word all_if(bool condition) { return -Word(condition); }

// A carry spreads doubt upward.
constexpr Word from_lowest(Word bits) { return bits | -bits; }

inline bool equality_is_open(const Operand& a, const Operand& b) {
    const Word undefined = a.shadow.undefined | b.shadow.undefined;
    return undefined && !((a.value ^ b.value) & ~undefined);
}

// Whether uninitialised bits could decide which is the lesser.
inline bool order_is_open(const Operand& a, const Operand& b, bool is_signed) {
    const auto least = [=](const Operand& each) {
        return (each.value ^ is_signed * SIGN) & ~each.shadow.undefined;
    };
    const auto most = [=](const Operand& each) { return least(each) | each.shadow.undefined; };
    return (most(a) < least(b)) != (least(a) < most(b));
}

inline Word undefined_bits(AluOp operation, const Operand& a, const Operand& b) {
    const Word either = a.shadow.undefined | b.shadow.undefined;
    switch (operation) {
    case AluOp::ADD:
    case AluOp::SUB: return from_lowest(either);
    case AluOp::SLT:
    case AluOp::SLTU: return order_is_open(a, b, operation == AluOp::SLT);
    case AluOp::AND: return either & ~a.known_zeros() & ~b.known_zeros();
    case AluOp::OR: return either & ~a.known_ones() & ~b.known_ones();
    case AluOp::XOR: return either;
    case AluOp::SLL:
    case AluOp::SRL:
    case AluOp::SRA: return compute(operation, a.shadow.undefined, b.value) | all_if(b.shadow.undefined & 31);
    case AluOp::CZERO_EQZ:
    case AluOp::CZERO_NEZ:
        return equality_is_open(b, {}) ? ~a.known_zeros() : compute(operation, a.shadow.undefined, b.value);
    default: return all_if(either);
    }
}

inline Tag pointer_tag(AluOp operation, const Operand& a, const Operand& b, const Variables& variables) {
    const Tag first = a.shadow.tag, second = b.shadow.tag, only = first.variable ? first : second;
    const Word result = compute(operation, a.value, b.value);
    const bool both = first.variable && second.variable;
    switch (operation) {
    case AluOp::ADD: return both ? Tag{Tag::MIXED} : only;
    case AluOp::SUB:
        if (!second.variable) return first;
        return first.is_pointer() && first.variable == second.variable && first.at == second.at
                   ? Tag{}
                   : Tag{Tag::MIXED};
    case AluOp::AND:
    case AluOp::OR:
    case AluOp::XOR:
        if (both) return {Tag::MIXED};
        if (result == (first.variable ? a : b).value) return only;
        return only.is_pointer() && variables.holds(only, result, 0) ? only : Tag{};
    case AluOp::CZERO_EQZ:
    case AluOp::CZERO_NEZ: return result ? first : Tag{};
    default: return {};
    }
}

// A value with these uninitialised bits, which it has from the first of `sources` that has any.
inline Shadow derived(Word undefined, std::initializer_list<Shadow> sources) {
    for (const Shadow& source : sources)
        if (undefined && source.undefined) return {undefined, source.tag};
    return {};
}

inline Shadow propagate(AluOp operation, const Operand& a, const Operand& b, const Variables& variables) {
    if (a.shadow.undefined | b.shadow.undefined)
        return derived(undefined_bits(operation, a, b), {a.shadow, b.shadow});
    if (a.shadow.tag.variable | b.shadow.tag.variable) return {0, pointer_tag(operation, a, b, variables)};
    return {};
}
