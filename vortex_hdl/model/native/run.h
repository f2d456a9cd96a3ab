// One run of the whole GPU, an instruction at a time.
#pragma once
#include "decode.h"

inline Machine::Machine(const Settings& settings, Memory& memory, std::vector<Span> unmapped)
    : settings(settings), memory(memory), unmapped(std::move(unmapped)), bounds(settings.find_span) {
    for (unsigned index = 0; index < settings.cores; ++index) {
        Core& core = cores.emplace_back(*this, index, memory, settings.local_memory_bytes);
        core.scratch = settings.argument;
        core.warps.reserve(settings.warps);
        for (unsigned warp = 0; warp < settings.warps; ++warp)
            core.warps.emplace_back(core, warp, index * settings.warps + warp, settings.threads);
        prepare_to_start(core.warps[0], settings.start_address, 0);
        wake(core.warps[0]);
    }
}

inline const Instruction& Machine::fetch(Word pc) {
    Instruction& instruction = code_[pc / 4 % CODE_WORDS];
    if (instruction.pc == pc) [[likely]]
        return instruction;
    const auto bus_error = [](Warp&, const Instruction& self) { throw Trap{Cause::BUS_ERROR, self.pc}; };
    return instruction = is_unmapped(pc) ? Instruction{bus_error, pc} : decode(pc, memory.word_at(pc));
}

inline void Machine::step(Warp& warp) {
    const Instruction& instruction = Machine::fetch(warp.pc);
    ++cycles;
    ++warp.core.warp_instructions;
    warp.core.thread_instructions += std::popcount(warp.mask);
    try {
        warp.pc += 4;
        instruction.execute(warp, instruction);
        if (instruction.unit != Unit::ControlOp) fall_through(warp);
    } catch (const Trap& trap) {
        warp.pc = instruction.pc;
        halt(warp, trap);
    }
}

// `ecall` and `ebreak` stop one core, and a fault stops them all.
inline void Machine::halt(Warp& warp, const Trap& trap) {
    const unsigned lane = trap.lane == Trap::LOWEST_ACTIVE ? lowest_lane(warp.mask) : trap.lane;
    halts.push_back({Word(trap.cause), warp.core.index, warp.index, lane, warp.pc, trap.value,
                     warp.core.warps[0].registers[GLOBAL_POINTER][0], trap.stray_bytes});
    if (trap.cause == Cause::ECALL || trap.cause == Cause::EBREAK)
        for (Warp& each : warp.core.warps) each.wait = Wait::STOPPED;
    else
        faulted = true;
}

// Turns do not depend on how a run is cut into calls, so that a program always goes the same way.
inline bool Machine::run(uint64_t instructions) {
    while (!ready.empty() && !faulted) {
        Warp& warp = *ready.front();
        for (; turn_left && warp.wait == Wait::RUNNING && !faulted; --turn_left) {
            if (instructions-- == 0) return true;
            for (Observer* observer : observers)
                if (!observer->admit(warp, fetch(warp.pc))) return false;
            Machine::step(warp);
        }
        ready.pop_front();
        warp.queued = warp.wait == Wait::RUNNING;
        if (warp.queued) ready.push_back(&warp);
        turn_left = TURN;
    }
    return true;
}
