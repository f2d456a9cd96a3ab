// The functions that memory.py and machine.py call.
#include "calling.h"
#include "run.h"

EXPORT void use_soft_float(const SoftFloat* functions) { soft = *functions; }

EXPORT bool memory_new(Memory** memory) {
    return had_memory([&] { *memory = new Memory; });
}

EXPORT void memory_delete(Memory* memory) { delete memory; }

EXPORT void memory_read(const Memory* memory, Word address, uint8_t* data, uint64_t size) {
    memory->read(address, data, size);
}

EXPORT bool memory_write(Memory* memory, Word address, const uint8_t* data, uint64_t size) {
    return had_memory([&] { memory->write(address, data, size); });
}

EXPORT bool machine_new(Machine** machine, const Settings* settings, Memory* memory, const Span* holes,
                        Word count) {
    return had_memory([&] { *machine = new Machine(*settings, *memory, {holes, holes + count}); });
}

EXPORT void machine_delete(Machine* machine) { delete machine; }

EXPORT bool machine_run(Machine* machine, uint64_t instructions) {
    return had_memory([&] { machine->run(instructions); });
}

EXPORT void machine_state(const Machine* machine, MachineState* state) {
    *state = {.cycles = machine->cycles,
              .faulted = machine->faulted,
              .has_exit_word = machine->exit_word.has_value(),
              .exit_word = machine->exit_word.value_or(0)};
    for (const Core& core : machine->cores) {
        state->warp_instructions += core.warp_instructions;
        state->thread_instructions += core.thread_instructions;
        for (const Warp& warp : core.warps) state->running_warps += warp.wait == Wait::RUNNING;
    }
}

// Each of these gives `receive` some records.

EXPORT void machine_take_console(Machine* machine, Receiver receive) {
    send(receive, machine->console);
    machine->console.clear();
}

EXPORT void machine_halts(const Machine* machine, Receiver receive) { send(receive, machine->halts); }

EXPORT void machine_disagreements(const Machine* machine, Receiver receive) {
    for (const Core& core : machine->cores)
        if (core.disagreement) send_one(receive, *core.disagreement);
}

static LiveWarp record_of(const Warp& warp) {
    const auto [number, count] = barrier_of(warp);
    const Word pc = warp.wait == Wait::RUNNING ? warp.pc : warp.waiting_pc;
    return {warp.core.index, warp.index, Word(warp.wait), pc, warp.mask, warp.mode, number, count};
}

EXPORT void machine_live_warps(Machine* machine, Receiver receive) {
    for (Core& core : machine->cores)
        for (const Warp* warp : live_warps(core)) send_one(receive, record_of(*warp));
}

EXPORT void machine_next_warp(const Machine* machine, Receiver receive) {
    if (!machine->ready.empty() && !machine->faulted) send_one(receive, record_of(*machine->ready.front()));
}

EXPORT void memory_take_written(Memory* memory, Receiver receive) { send(receive, memory->take_written()); }
