// A core's view of the address space: local memory, the console, the exit word and global memory.
// The active lanes access it lowest first, and every store is visible to all cores at once.
#pragma once
#include "integer.h"
#include "machine.h"

// Divides both a page and any local memory.
constexpr Word BLOCK_BYTES = 1024;

inline void Warp::check_stack() const {
    const Settings& settings = core.machine.settings;
    if (!settings.stack_check) return;
    for (unsigned lane : lanes_of(mask)) {
        const int64_t top = settings.stack_top - int64_t{thread_id(lane)} * settings.stack_stride;
        const Word pointer = registers[STACK_POINTER][lane];
        if (pointer > top || pointer < top - settings.stack_stride)
            throw Trap{Cause::STACK_OVERRUN, pointer, lane};
    }
}

// Each lane's address. Faults before any lane has accessed anything.
__attribute__((always_inline)) inline Lanes checked_addresses(Warp& warp, const Instruction& instruction,
                                                              Word size, bool storing) {
    Machine& machine = warp.core.machine;
    const Lanes& bases = warp.registers[instruction.first];
    const Word offset = instruction.immediate;
    Lanes addresses;
    const Mask bad = warp.ballot([&](size_t lane) {
        const Word address = addresses[lane] = bases[lane] + offset;
        return (address < IO_BASE) | ((address & (size - 1)) != 0);
    });
    for (unsigned lane : lanes_of(bad)) {
        const Cause cause = addresses[lane] < IO_BASE ? Cause::NULL_ACCESS : Cause::MISALIGNED_ACCESS;
        throw Trap{cause, addresses[lane], lane};
    }
    if (!machine.unmapped.empty())
        for (unsigned lane : lanes_of(warp.mask))
            if (!warp.core.is_local(addresses[lane]) && machine.is_unmapped(addresses[lane]))
                throw Trap{Cause::BUS_ERROR, addresses[lane], lane};
    if (storing && machine.bounds)
        for (unsigned lane : lanes_of(warp.mask))
            if (!machine.bounds.holds(addresses[lane], size))
                throw Trap{Cause::NONE, addresses[lane], lane, size};
    return addresses;
}

// `Data` is an integer type of the access's size, whose signedness says how a load extends it.
template <class Data>
Word read_memory(const Core& core, Word address) {
    Data data;
    std::memcpy(&data, core.to_read(address), sizeof data);
    return data;
}

template <class Data>
void write_memory(Core& core, Word address, Data data) {
    std::memcpy(core.to_write(address), &data, sizeof data);
    if (core.machine.reservers.empty()) [[likely]]
        return;
    std::erase_if(core.machine.reservers, [&](Warp* holder) {
        if (holder->reservation == core.place_of(address)) holder->reservation.reset();
        return !holder->reservation;
    });
}

template <class Data>
void load(Warp& warp, const Instruction& instruction) {
    const Lanes addresses = checked_addresses(warp, instruction, sizeof(Data), false);
    // Most accesses lie in one page or in local memory, which is then looked up once.
    const Word block = addresses[lowest_lane(warp.mask)] & -BLOCK_BYTES;
    if (!warp.ballot([&](size_t lane) { return addresses[lane] - block >= BLOCK_BYTES; })) {
        typedef Data __attribute__((may_alias)) Stored;
        const Stored* data = reinterpret_cast<const Stored*>(warp.core.to_read(block));
        return warp.write(instruction.target, [&](size_t lane) -> Word {
            return data[addresses[lane] % BLOCK_BYTES / sizeof(Data)];
        });
    }
    if (instruction.target == 0) return;
    for (unsigned lane : lanes_of(warp.mask))
        warp.registers[instruction.target][lane] = read_memory<Data>(warp.core, addresses[lane]);
    if (instruction.target == STACK_POINTER) warp.check_stack();
}

template <class Data>
void store(Warp& warp, const Instruction& instruction) {
    Machine& machine = warp.core.machine;
    const Lanes addresses = checked_addresses(warp, instruction, sizeof(Data), true);
    for (unsigned lane : lanes_of(warp.mask)) {
        const Word address = addresses[lane], value = warp.registers[instruction.second][lane];
        if (is_console(address)) {
            machine.console.push_back({warp.core.index, warp.index, lane, value & 0xFF});
            continue;
        }
        if (address == EXIT_CODE_ADDRESS && sizeof(Data) == 4 && !machine.exit_word.value_or(0))
            machine.exit_word = value;
        write_memory<Data>(warp.core, address, value);
    }
}

// Only the lowest active lane reserves a word, and so only its `sc.w` can succeed.
inline void atomic(Warp& warp, const Instruction& instruction, AtomicOp operation) {
    Core& core = warp.core;
    const Lanes addresses = checked_addresses(warp, instruction, 4, operation != AtomicOp::LR);
    const Lanes &operands = warp.registers[instruction.second],
                &expected = warp.registers[instruction.target];
    Lanes results{};
    warp.paths.did_atomic = true;
    for (unsigned lane : lanes_of(warp.mask)) {
        const Word address = addresses[lane], found = read_memory<Word>(core, address);
        bool stores = operation != AtomicOp::LR;
        if (operation == AtomicOp::CAS) stores = found == expected[lane];
        if (operation == AtomicOp::SC)
            stores = std::exchange(warp.reservation, std::nullopt) == core.place_of(address);
        if (stores) write_memory(core, address, update(operation, found, operands[lane]));
        results[lane] = operation == AtomicOp::SC ? !stores : found;
    }
    if (operation == AtomicOp::LR) core.machine.reserve(warp, addresses[lowest_lane(warp.mask)]);
    warp.write(instruction.target, results);
}
