// Recognises the no-ops of isa/hints.py. The model itself executes them as it does any other instruction.
#pragma once
#include <optional>

#include "instruction.h"

inline bool is_hint(const Instruction& instruction, Word match) {
    constexpr Word OPCODE_RD_AND_FUNCT3 = low_bits(15);
    return instruction.unit == Unit::AluOp && (instruction.word & OPCODE_RD_AND_FUNCT3) == match;
}

inline std::optional<Note> note_of(const Instruction& instruction) {
    return is_hint(instruction, NOTE_HINT) ? std::optional(Note(instruction.immediate)) : std::nullopt;
}
