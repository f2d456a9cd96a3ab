// Finds a word's row in the instruction table, and takes the word apart by it.
#pragma once
#include <string_view>

#include "execute.h"

// The register file that an operand is in.
enum class File { NONE, X, F };

struct Row {
    std::string_view name;
    Word match, mask;
    File target, first, second, third;
    ImmediateFormat immediate;
    bool has_rounding;
    Unit unit;
    uint8_t operation;
    decltype(Instruction::execute) execute;
};

#define ROW(operation, ...) {__VA_ARGS__, unit_of(operation), uint8_t(operation), execute<operation>},
constexpr Row ROWS[] = {EACH_INSTRUCTION(ROW)};
#undef ROW

constexpr Word immediate_of(Word word, const ImmediateFormat& format) {
    Word value = 0;
    for (const auto& [field, position] : format.pieces) value |= extract(word, field) << position;
    return format.signed_bits ? extend_sign(value, format.signed_bits) : value;
}

inline Instruction decode(Word pc, Word word) {
    const Row* row =
        std::ranges::find_if(ROWS, [=](const Row& row) { return (word & row.mask) == row.match; });
    if (row == std::end(ROWS))
        return {[](Warp&, const Instruction& self) { throw Trap{Cause::ILLEGAL_INSTRUCTION, self.word}; }, pc,
                word};
    const auto number = [=](File file, Field field) -> uint8_t {
        return file == File::NONE ? 0 : extract(word, field) + (file == File::F ? FLOAT_BASE : 0);
    };
    return {
        .execute = row->execute,
        .pc = pc,
        .word = word,
        .immediate = immediate_of(word, row->immediate) + (row->name == "auipc" ? pc : 0),
        .target = number(row->target, RD),
        .first = number(row->first, RS1),
        .second = number(row->second, RS2),
        .third = number(row->third, RS3),
        .rounding = uint8_t(row->has_rounding ? extract(word, FUNCT3) : 0),
        .unit = row->unit,
        .operation = row->operation,
    };
}
