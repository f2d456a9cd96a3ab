// How shadows pass through the instructions that compute and steer.
#pragma once
#include "exchange.h"
#include "sanitizer.h"

inline void Sanitizer::calculate(const Step& step) {
    const Instruction& instruction = step.instruction;
    const Operand a = step.first(), b = step.second();
    const Shadow c = step.read(instruction.third).shadow;
    const Word either = a.shadow.undefined | b.shadow.undefined | c.undefined;
    if (instruction.unit == Unit::AluOp) {
        step.write(propagate(AluOp(instruction.operation), a, b, variables_));
        const bool opens_frame = instruction.is(AluOp::ADD) && instruction.target == STACK_POINTER &&
                                 instruction.first == STACK_POINTER && instruction.immediate & SIGN;
        if (opens_frame && !either)
            memory_.fill(place_of(step.warp.core, a.value + b.value), -b.value, false);
    } else if (instruction.is(FpuOp::MOVE) ||
               (instruction.is(FpuOp::SGNJ) && instruction.first == instruction.second)) {
        step.write(a.shadow);
    } else if (instruction.is(MultiplyOp::MUL)) {
        const bool by_zero = a.known_zeros() == ~0u || b.known_zeros() == ~0u;
        step.write(derived(by_zero ? 0 : from_lowest(either), {a.shadow, b.shadow}));
    } else if (instruction.unit == Unit::MatrixOp) {
        // The target is a float register, so no lane changes what another has yet to read.
        const auto of = [&](unsigned neighbour, unsigned number) {
            const unsigned lane = (step.lane ^ neighbour) % step.warp.threads;
            return threads_[step.warp.thread_id(lane)].registers[number];
        };
        const Shadow row = of(ROW_NEIGHBOUR, instruction.first);
        const Shadow column = of(COLUMN_NEIGHBOUR, instruction.second);
        const Word undefined = all_if(either | row.undefined | column.undefined);
        step.write(derived(undefined, {a.shadow, b.shadow, c, row, column}));
    } else {
        const bool is_truth =
            instruction.is(FpuOp::LT) || instruction.is(FpuOp::LE) || instruction.is(FpuOp::EQ);
        const bool has_operands = instruction.unit != Unit::CsrOp;
        step.write(derived(is_truth ? either != 0 : all_if(has_operands && either), {a.shadow, b.shadow, c}));
    }
}

inline void Sanitizer::exchange(Warp& warp, const Instruction& instruction) {
    const auto operation = ExchangeOp(instruction.operation);
    const auto shadow = [&](unsigned lane, unsigned number) -> Shadow& {
        return threads_[warp.thread_id(lane)].registers[number];
    };
    Shadow votes, results[MOST_LANES];
    for (unsigned lane : lanes_of(warp.mask)) {
        const Shadow value = shadow(lane, instruction.first), control = shadow(lane, instruction.second);
        if (value.undefined & 1)
            votes = {votes.undefined | (operation == ExchangeOp::BALLOT ? 1u << lane : 1), value.tag};
        const unsigned source = shuffle_source(operation, lane, warp.registers[instruction.second][lane],
                                               warp.threads, warp.mask);
        results[lane] = control.undefined ? Shadow{~0u, control.tag} : shadow(source, instruction.first);
    }
    for (unsigned lane : lanes_of(instruction.target ? warp.mask : 0))
        shadow(lane, instruction.target) = is_vote(operation) ? votes : results[lane];
}

inline void Sanitizer::steer(const Step& step) {
    const Instruction& instruction = step.instruction;
    const Operand a = step.first(), b = step.read(instruction.second);
    const bool is_lowest = step.lane == lowest_lane(step.warp.mask),
               counts = is_lowest || step.warp.automatic();
    const Word funct3 = extract(instruction.word, FUNCT3);
    bool open = false;
    switch (ControlOp(instruction.operation)) {
    case ControlOp::BRANCH:
        open = counts && (funct3 < 4 ? equality_is_open(a, b) : order_is_open(a, b, funct3 < 6));
        break;
    case ControlOp::JALR: open = counts && a.shadow.undefined; break;
    case ControlOp::SPLIT:
    case ControlOp::SPLIT_ALWAYS:
    case ControlOp::PRED: open = a.shadow.undefined & 1; break;
    case ControlOp::JOIN: break;
    default: open = is_lowest && a.shadow.undefined | b.shadow.undefined;
    }
    if (open)
        report_uninitialised(Mistake::UNINITIALISED_BRANCH, step, a.shadow.undefined ? a.shadow : b.shadow);
    step.write({});

    constexpr size_t DEEPEST = 1024;
    const bool jumps = instruction.is(ControlOp::JAL) || instruction.is(ControlOp::JALR);
    std::vector<Word>& calls = step.thread.calls;
    if (jumps && is_link(instruction.target) && calls.size() < DEEPEST) calls.push_back(instruction.pc);
    if (jumps && !instruction.target && is_link(instruction.first) && !calls.empty()) calls.pop_back();
}
