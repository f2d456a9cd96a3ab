// The state of a core, and of the whole GPU during one run.
#pragma once
#include <deque>
#include <vector>

#include "bounds.h"
#include "memory.h"
#include "warp.h"

struct Machine;

struct Core {
    Machine& machine;
    const unsigned index;
    std::vector<Warp> warps;
    Memory& global;
    const size_t local_bytes;
    std::vector<uint8_t> local;
    Word scratch = 0;
    uint64_t warp_instructions = 0, thread_instructions = 0;
    // The first conditional branch on which lanes disagreed in explicit mode.
    std::optional<Word> disagreement;

    Core(Machine& machine, unsigned index, Memory& global, size_t local_bytes)
        : machine(machine), index(index), global(global), local_bytes(local_bytes), local(local_bytes) {}

    bool is_local(Word address) const { return address - LOCAL_MEMORY_BASE < local_bytes; }
    // A name for the word at `address` that tells the cores' local memories apart.
    uint64_t place_of(Word address) const {
        return uint64_t{is_local(address) ? index + 1 : 0} << 32 | (address & ~3);
    }

    const uint8_t* to_read(Word address) const {
        return is_local(address) ? &local[address - LOCAL_MEMORY_BASE] : global.to_read(address);
    }
    uint8_t* to_write(Word address) {
        return is_local(address) ? &local[address - LOCAL_MEMORY_BASE] : global.to_write(address);
    }
};

// Looks at each instruction before `Machine::run` executes it.
struct Observer {
    virtual ~Observer() = default;
    // False pauses the run. The instruction is shown again when the run goes on.
    virtual bool admit(Warp& warp, const Instruction& instruction) = 0;
    // `warps` had waited for each other, or for the other warps of their core to stop, and go on.
    virtual void met(const std::vector<Warp*>& /* warps */, Wait) {}
};

struct Machine {
    // The instructions that a warp executes before the next one has its turn.
    static constexpr unsigned TURN = 64;

    const Settings settings;
    Memory& memory;
    // Addresses that answer with a bus error.
    const std::vector<Span> unmapped;
    Bounds bounds;
    std::deque<Core> cores;
    std::vector<Observer*> observers;

    // Warp instructions so far, on all cores.
    uint64_t cycles = 0;
    std::vector<Printed> console;
    std::optional<Word> exit_word;
    std::vector<Halt> halts;
    bool faulted = false;
    // The warps that may hold a reservation.
    std::vector<Warp*> reservers;
    // The first has the turn, with `turn_left` instructions to go.
    std::deque<Warp*> ready;
    unsigned turn_left = TURN;

    Machine(const Settings& settings, Memory& memory, std::vector<Span> unmapped);
    virtual ~Machine() = default;

    // Executes that many warp instructions, or until no warp can. Returns false if an observer paused it.
    bool run(uint64_t instructions);

    // For whoever wants another order. They are virtual so that other libraries need not link to this one.
    virtual const Instruction& fetch(Word pc);
    virtual void step(Warp& warp);

    bool is_unmapped(Word address) const {
        return std::ranges::any_of(unmapped, [=](Span hole) { return hole.holds(address); });
    }

    void reserve(Warp& warp, Word address) {
        if (std::ranges::find(reservers, &warp) == reservers.end()) reservers.push_back(&warp);
        warp.reservation = warp.core.place_of(address);
    }

private:
    static constexpr Word CODE_WORDS = 1 << 14;

    void halt(Warp& warp, const Trap& trap);

    // Decoded instructions, by the low bits of their addresses. Self-modifying code is unsupported.
    std::vector<Instruction> code_ = std::vector<Instruction>(CODE_WORDS);
};

constexpr bool is_console(Word address) {
    return address - CONSOLE_BASE < CONSOLE_SIZE || address == CONSOLE_2020;
}

constexpr bool is_link(unsigned number) { return std::ranges::count(LINK_REGISTERS, number); }

// The lanes that take a `jalr` through the register `base` now.
inline Mask jump_takers(const Warp& warp, unsigned base) {
    const Word lowest = warp.read_lowest(base);
    return warp.automatic() ? warp.ballot([&](size_t lane) { return warp.registers[base][lane] == lowest; })
                            : warp.mask;
}
