// Loads, stores and atomics: their bounds, their order, and the shadows that they move.
#pragma once
#include "sanitizer.h"

inline void Sanitizer::access(const Step& step) {
    const Instruction& instruction = step.instruction;
    const Core& core = step.warp.core;
    const Operand base = step.first(), data = step.read(instruction.second);
    const Word address = base.value + instruction.immediate, size = instruction.size();
    const Tag pointer = base.shadow.tag.is_pointer() ? base.shadow.tag : Tag{};
    if (base.shadow.undefined) return report_uninitialised(Mistake::UNINITIALISED_ADDRESS, step, base.shadow);
    // The model faults.
    if ((address < IO_BASE && !pointer.variable) || address & (size - 1)) return;
    if (pointer.variable ? !variables_.holds(pointer, address, size)
                         : bounds_ && !bounds_.holds(address, size))
        return report(finding(Mistake::OUT_OF_BOUNDS, step, pointer, address));

    const Place place = place_of(core, address);
    const bool local =
        core.is_local(address) || (pointer.variable && variables_[pointer].storage == Word(Storage::LOCAL));
    Shadow found = memory_.load(place, size);
    if (is_shared(step, address, pointer)) {
        if (local) found.undefined |= left_by_other_groups(step.thread, place, size);
        check_order(step, place, address, pointer, local, found);
    }
    if (found.undefined && !found.tag.is_origin) found.tag = origin(step, address, pointer);

    if (instruction.is(MemoryOp::STORE)) {
        const bool is_output =
            is_console(address) || address == EXIT_CODE_ADDRESS ||
            (step.thread.group && !local && !in_stacks(address) && step.thread.manner != Note::COPYING);
        if (is_output && data.shadow.undefined & low_bits(8 * size))
            report_uninitialised(Mistake::UNINITIALISED_RESULT, step, data.shadow);
        return memory_.store(place, size, data.shadow);
    }
    if (instruction.is_atomic()) return update(step, place, found, !local && !in_stacks(address));
    found.undefined = instruction.extended(found.undefined);
    step.write(found);
}

inline void Sanitizer::update(const Step& step, Place place, Shadow found, bool global) {
    const Instruction& instruction = step.instruction;
    const Shadow data = step.read(instruction.second).shadow;
    const bool replaces = instruction.is(AtomicOp::SWAP) || instruction.is(AtomicOp::SC);
    const Shadow stored = replaces ? data : derived(all_if(found.undefined | data.undefined), {found, data});
    if (instruction.stores()) {
        if (global && stored.undefined) report_uninitialised(Mistake::UNINITIALISED_RESULT, step, stored);
        // Which lane's pointer stays in memory is not worked out.
        memory_.store(place, 4, stored.undefined ? stored : Shadow{});
    }
    step.write(instruction.is(AtomicOp::SC) ? Shadow{} : found);
}

// Whether other threads of the source program could reach it. What the launch itself keeps, they cannot.
inline bool Sanitizer::is_shared(const Step& step, Word address, Tag pointer) {
    if (address < USER_BASE || address >= HIGH_IO_BASE) return false;
    if (!layout_.is_launch)
        return !in_stacks(address) ||
               (layout_.stack_top - 1 - address) / layout_.stack_stride != step.thread.id;
    if (pointer.variable) return step.thread.group && variables_[pointer].storage != Word(Storage::PRIVATE);
    return step.thread.group && !in_stacks(address) && !step.warp.core.is_local(address);
}

// A group finds in its local memory what the one before left there, which is as good as uninitialised.
inline Word Sanitizer::left_by_other_groups(const Thread& thread, Place place, Word size) const {
    const auto writes = writes_.find(place, size);
    Word bits = 0;
    for (Word byte = 0; byte < size && !writes.empty(); ++byte)
        if (order_.in_other_group(writes[byte * writes.size() / size].latest, thread))
            bits |= 0xFFu << 8 * byte;
    return bits;
}

inline void Sanitizer::check_order(const Step& step, Place place, Word address, Tag pointer, bool local,
                                   Shadow found) {
    const Instruction& instruction = step.instruction;
    const Thread& thread = step.thread;
    const Word size = instruction.size();
    const bool atomic = instruction.is_atomic() || thread.manner == Note::ATOMIC;
    const auto compare = [&](std::span<const Accesses> entries, Deed deed, bool spare_plain) {
        for (const Accesses& entry : entries) {
            for (const Stamp& other : {entry.latest, entry.farthest}) {
                if ((other.atomic ? atomic : spare_plain) || (local && order_.in_other_group(other, thread)))
                    continue;
                if (order_.precedes(other, thread)) continue;
                Finding race = finding(Mistake::RACE, step, pointer, address);
                race.other = {Word(other.thread),
                              other.pc,
                              Word(other.atomic && deed == Deed::WRITES ? Deed::UPDATES : deed),
                              Word(other.in_item),
                              other.group,
                              Word(other.index)};
                report(race);
            }
        }
    };
    // Items that all store the same value, as they do to raise a flag, leave it in any order.
    const bool same_value =
        instruction.is(MemoryOp::STORE) && !found.undefined && changes_nothing(step, address);
    compare(writes_.find(place, size), Deed::WRITES, same_value);
    if (instruction.stores()) compare(reads_.find(place, size), Deed::READS, false);

    if (atomic && instruction.target)
        for (const Accesses& entry : writes_.find(place, size))
            if (entry.latest.atomic) order_.acquire(thread, entry.latest, local);
    const Stamp stamp = order_.stamp(thread, blamed_pc(step), atomic);
    for (Accesses& entry : (instruction.stores() ? writes_ : reads_).at(place, size)) {
        if (local && order_.in_other_group(entry.latest, thread)) entry = {};
        entry.add(stamp, thread, order_);
    }
    if (atomic && instruction.stores()) order_.release(thread, local);
}

// The lanes below have not stored yet, so the last of them with this address says what it would hold.
inline bool Sanitizer::changes_nothing(const Step& step, Word address) {
    const Instruction& instruction = step.instruction;
    const Lanes &bases = step.warp.registers[instruction.first],
                &values = step.warp.registers[instruction.second];
    Word held = 0;
    std::memcpy(&held, step.warp.core.to_read(address), instruction.size());
    for (unsigned lane : lanes_of(step.warp.mask & low_bits(step.lane)))
        if (bases[lane] == bases[step.lane]) held = values[lane];
    return !((held ^ values[step.lane]) & low_bits(8 * instruction.size()));
}

inline Tag Sanitizer::origin(const Step& step, Word address, Tag pointer) {
    const Core& core = step.warp.core;
    const Storage storage = core.is_local(address) ? Storage::LOCAL
                            : in_stacks(address)   ? Storage::PRIVATE
                                                   : Storage::GLOBAL;
    if (!pointer.variable) pointer = variables_.region_at(core, address);
    if (!pointer.variable) pointer = variables_.pointer_to({Word(storage)}, 0);
    return {pointer.variable, true, blamed_pc(step)};
}
