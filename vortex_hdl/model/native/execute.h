// What each operation does to a warp. There is an overload of `execute` for each unit's kind of operation.
#pragma once
#include <concepts>
#include <mutex>

#include "csrs.h"
#include "exchange.h"
#include "flow.h"
#include "host_floating.h"
#include "load_store.h"
#include "matrix.h"

template <class Op, class... Ops>
concept OneOf = (std::same_as<Op, Ops> || ...);

template <OneOf<AluOp, MultiplyOp, DivideOp> auto operation>
void execute(Warp& warp, const Instruction& instruction) {
    const Lanes &a = warp.registers[instruction.first], &b = warp.registers[instruction.second];
    const Word immediate = instruction.immediate;
    warp.write(instruction.target,
               [&](size_t lane) { return compute(operation, a[lane], b[lane] | immediate); });
}

inline Rounding rounding_of(const Warp& warp, const Instruction& instruction) {
    const Word mode =
        Rounding(instruction.rounding) == Rounding::DYNAMIC ? warp.rounding : instruction.rounding;
    if (mode > Word(Rounding::NEAREST_AWAY)) throw Trap{Cause::ILLEGAL_ROUNDING_MODE, mode};
    return Rounding(mode);
}

// Guards SoftFloat's global variables from models on other threads of the host.
inline std::mutex soft_float_in_use;

template <OneOf<FpuOp, FloatDivideOp, SquareRootOp> auto operation>
void execute(Warp& warp, const Instruction& instruction) {
    const Lanes &a = warp.registers[instruction.first], &b = warp.registers[instruction.second];
    const Lanes& c = warp.registers[instruction.third];
    const Rounding rounding = rounding_of(warp, instruction);
    Lanes results;
    const auto on_host = [&](size_t lane) __attribute__((always_inline)) {
        return host::compute(operation, a[lane], b[lane], c[lane], rounding);
    };
    const Mask sure = warp.ballot([&](size_t lane) {
        const host::Result result = on_host(lane);
        results[lane] = result.bits;
        return result.sure;
    });
    if (!(warp.flags & INEXACT) && sure & warp.ballot([&](size_t lane) { return on_host(lane).inexact; }))
        warp.flags |= INEXACT;
    if (sure != warp.mask) {
        const std::lock_guard lock(soft_float_in_use);
        *soft.softfloat_roundingMode = uint8_t(rounding);
        *soft.softfloat_exceptionFlags = 0;
        for (unsigned lane : lanes_of(warp.mask & ~sure))
            results[lane] = compute(operation, a[lane], b[lane], c[lane]);
        warp.flags |= *soft.softfloat_exceptionFlags;
    }
    warp.write(instruction.target, results);
}

inline void require_matrix_unit(const Warp& warp, const Instruction& instruction) {
    if (!warp.core.machine.settings.matrix_unit) throw Trap{Cause::ILLEGAL_INSTRUCTION, instruction.word};
}

template <MatrixOp operation>
void execute(Warp& warp, const Instruction& instruction) {
    require_matrix_unit(warp, instruction);
    if (divides_a_quad(warp.mask)) throw Trap{Cause::DIVIDED_QUAD};
    const Lanes &a = warp.registers[instruction.first], &b = warp.registers[instruction.second];
    const Lanes& c = warp.registers[instruction.third];
    Lanes row_rest, column_rest;
    warp.each_lane([&](size_t lane) {
        row_rest[lane] = a[lane ^ ROW_NEIGHBOUR], column_rest[lane] = b[lane ^ COLUMN_NEIGHBOUR];
    });
    warp.write(instruction.target, [&](size_t lane) __attribute__((always_inline)) {
        return multiply_add<operation>(a[lane], row_rest[lane], b[lane], column_rest[lane], c[lane]);
    });
}

template <DotOp operation>
void execute(Warp& warp, const Instruction& instruction) {
    require_matrix_unit(warp, instruction);
    const Lanes &a = warp.registers[instruction.first], &b = warp.registers[instruction.second];
    warp.write(instruction.target, [&](size_t lane) { return dot(operation, a[lane], b[lane]); });
}

template <MemoryOp operation>
void execute(Warp& warp, const Instruction& instruction) {
    static constexpr decltype(Instruction::execute) LOADS[] = {load<int8_t>, load<int16_t>, load<Word>,
                                                               nullptr,      load<uint8_t>, load<uint16_t>},
                                                    STORES[] = {store<uint8_t>, store<uint16_t>, store<Word>};
    switch (operation) {
    case MemoryOp::LOAD: return LOADS[extract(instruction.word, FUNCT3)](warp, instruction);
    case MemoryOp::STORE: return STORES[extract(instruction.word, FUNCT3)](warp, instruction);
    case MemoryOp::FENCE: return;
    }
}

template <AtomicOp operation>
void execute(Warp& warp, const Instruction& instruction) {
    atomic(warp, instruction, operation);
}

template <CsrOp operation>
void execute(Warp& warp, const Instruction& instruction) {
    const Csr csr = instruction.csr();
    const Word old = read_csr(warp, csr), step = counts_lanes(csr);
    const Word operand = warp.read_lowest(instruction.first) | instruction.immediate;
    const bool writes = operation == CsrOp::WRITE || extract(instruction.word, RS1) != 0;
    if (writes && Word(csr) >= READ_ONLY_BASE) throw Trap{Cause::ILLEGAL_CSR, Word(csr)};
    warp.write(instruction.target, [=](size_t lane) -> Word { return old + step * lane; });
    if (operation == CsrOp::WRITE)
        write_csr(warp, csr, operand);
    else if (writes)
        write_csr(warp, csr, operation == CsrOp::SET ? old | operand : old & ~operand);
}

// The active lanes whose predicate, bit 0 of a register, is set; or with `invert`, clear.
inline Mask true_lanes(const Warp& warp, unsigned number, Word invert = 0) {
    return warp.ballot([&](size_t lane) { return (warp.registers[number][lane] ^ invert) & 1; });
}

template <ExchangeOp operation>
void execute(Warp& warp, const Instruction& instruction) {
    if (is_vote(operation))
        return warp.write_all(instruction.target,
                              vote(operation, true_lanes(warp, instruction.first), warp.mask));
    const Lanes &values = warp.registers[instruction.first], &controls = warp.registers[instruction.second];
    Lanes results{};
    for (unsigned lane : lanes_of(warp.mask))
        results[lane] = values[shuffle_source(operation, lane, controls[lane], warp.threads, warp.mask)];
    warp.write(instruction.target, results);
}

template <ControlOp operation>
void execute(Warp& warp, const Instruction& instruction) {
    const auto [pc, word, offset] = std::tuple(instruction.pc, instruction.word, instruction.immediate);
    const unsigned target = instruction.target, first = instruction.first, second = instruction.second;
    switch (operation) {
    case ControlOp::BRANCH:
        return branch(warp, pc + offset, warp.ballot([&](size_t lane) {
            return condition(extract(word, FUNCT3), warp.registers[first][lane],
                             warp.registers[second][lane]);
        }));
    case ControlOp::JAL:
        return target ? jump(warp, pc + offset, warp.mask, target, 0) : branch(warp, pc + offset, warp.mask);
    case ControlOp::JALR:
        return jump(warp, (warp.read_lowest(first) + offset) & ~1, jump_takers(warp, first), target, first);
    case ControlOp::ECALL: throw Trap{Cause::ECALL};
    case ControlOp::EBREAK: throw Trap{Cause::EBREAK};
    case ControlOp::SYNC: return sync(warp);
    case ControlOp::YIELD: return give_way(warp);
    case ControlOp::WSPAWN:
    case ControlOp::BARRIER:
        return sync(warp, WarpRequest{operation, warp.read_lowest(first), warp.read_lowest(second), pc});
    case ControlOp::TMC: return set_thread_mask(warp, warp.read_lowest(first) & warp.full_mask());
    case ControlOp::TMC_COUNT:
        return set_thread_mask(warp, low_bits(std::min(warp.read_lowest(first), warp.threads)));
    case ControlOp::PRED:
        return predicate(warp, true_lanes(warp, first, word >> PRED_INVERT_BIT), warp.read_lowest(second));
    case ControlOp::SPLIT:
        split(warp, true_lanes(warp, first, word >> SPLIT_INVERT_BIT), target);
        return fall_through(warp);
    case ControlOp::SPLIT_ALWAYS:
        if (const Mask lanes = true_lanes(warp, first); !warp.automatic())
            push(warp, lanes ? lanes : warp.mask);
        return fall_through(warp);
    case ControlOp::JOIN:
        // A `split` that pushed nothing gave a token that is still the stack's depth.
        if (warp.read_lowest(first) % (2 * warp.core.machine.settings.ipdom_depth) != warp.ipdom.size())
            join(warp);
        return fall_through(warp);
    case ControlOp::JOIN_ALWAYS: join(warp); return fall_through(warp);
    }
}
