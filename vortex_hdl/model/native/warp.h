// The state of one warp.
#pragma once
#include <optional>
#include <vector>

#include "instruction.h"
#include "paths.h"

struct Core;

// What registers hold before they are written. Not zero, so that a program that relies on them goes wrong.
constexpr Word UNDEFINED = 0xBAAD'F00D;

struct IpdomEntry {
    Mask original_mask;
    // 0 once the entry is done.
    Mask waiting_mask;
    Word resume_pc;
};

// A `bar`, `wspawn` or `tmc` with its operands, which takes effect when the whole warp has synced.
struct WarpRequest {
    ControlOp operation;
    Word first, second, pc;
};

struct Warp {
    Core& core;
    // Within the core, and within the GPU.
    const unsigned index, global_index;
    const unsigned threads;

    Wait wait = Wait::STOPPED;
    // While an instruction executes, this is already the address after it.
    Word pc = 0;
    // The active lanes. Change them with `set_mask`.
    Mask mask = 0;
    Word mode = 0, flags = 0, rounding = 0;
    Paths paths;
    std::vector<IpdomEntry> ipdom;
    std::optional<WarpRequest> request;
    // The instruction at which the warp waits, unless it is running or stopped.
    Word waiting_pc = 0;
    // The word that `lr.w` has reserved, as `Core::place_of` names it.
    std::optional<uint64_t> reservation;
    // Whether the machine has it in line for a turn.
    bool queued = false;
    Lanes registers[REGISTERS];

    Warp(Core& core, unsigned index, unsigned global_index, unsigned threads)
        : core(core), index(index), global_index(global_index), threads(threads) {
        for (unsigned number = 0; number < REGISTERS; ++number)
            for (Word& word : registers[number].words) word = number ? UNDEFINED : 0;
    }

    Mask full_mask() const { return low_bits(threads); }
    bool automatic() const { return mode & Word(Mode::AUTOMATIC); }
    unsigned thread_id(unsigned lane) const { return global_index * threads + lane; }

    void set_mask(Mask lanes) {
        if (lanes == mask) return;
        reservation.reset();
        mask = lanes;
        each_lane([&](size_t lane) { active_[lane] = -(lanes >> lane & 1); });
    }

    // An operand of the whole warp, which the lowest active lane supplies.
    Word read_lowest(unsigned number) const { return registers[number][lowest_lane(mask)]; }

    // Visits lanes a vector at a time: the inactive ones too, and in a narrow warp some that do not exist.
    __attribute__((always_inline)) void each_lane(auto visit) const {
        size_t first = 0;
#pragma clang loop unroll(disable)
        do {
#pragma clang loop vectorize(assume_safety) vectorize_width(VECTOR_LANES) unroll(disable)
            for (size_t offset = 0; offset < VECTOR_LANES; ++offset) visit(first + offset);
        } while ((first += VECTOR_LANES) < threads);
    }

    // The active lanes for which `predicate` holds.
    __attribute__((always_inline)) Mask ballot(auto predicate) const {
        Mask lanes = 0;
        each_lane([&](size_t lane) { lanes |= Mask(predicate(lane)) << lane; });
        return lanes & mask;
    }

    // Gives each active lane `value(lane)`, which may read that lane of any register.
    __attribute__((always_inline)) void write(unsigned number, auto value) {
        if (number == 0) return;
        Lanes& target = registers[number];
        each_lane([&](size_t lane) { target[lane] ^= (target[lane] ^ value(lane)) & active_[lane]; });
        if (number == STACK_POINTER) check_stack();
    }
    void write(unsigned number, const Lanes& values) {
        write(number, [&](size_t lane) { return values[lane]; });
    }
    void write_all(unsigned number, Word value) {
        write(number, [=](size_t) { return value; });
    }

    // In load_store.h.
    __attribute__((noinline)) void check_stack() const;

private:
    // The mask again, as all ones in each active lane.
    Lanes active_{};
};
