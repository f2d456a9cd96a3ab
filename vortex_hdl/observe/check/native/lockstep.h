// Steps the model through the instructions that the RTL issues, in the RTL's order, and compares each.
#pragma once
#include "csrs.h"
#include "races.h"

// What the checker keeps beside a warp of the model.
struct Track {
    Warp& warp;
    // The lanes of each register that the run has not written. The model holds a guess for them.
    Mask undefined[REGISTERS] = {};
    bool flags_undefined = false;
    // The last instruction that steered the warp by such a guess, or 0.
    Word guessed_at = 0;
    // The PCs of its last instructions, oldest first.
    std::array<Word, HISTORY> history{};
    // The RTL may issue a few instructions after one that faults or stops the core.
    bool halted = false;

    explicit Track(Warp& warp) : warp(warp) {
        std::fill(undefined + 1, std::end(undefined), warp.full_mask());
    }
};

// One run. An instruction is compared once its results, and those of all before it, have arrived.
class LockStep {
public:
    Machine& machine;
    Shadow shadow;
    std::optional<Races> races;
    CheckState state{.complete = true};

    LockStep(Machine& machine, const Layout& layout, std::vector<Span> undefined, Bounds::Find find)
        : machine(machine), shadow(layout, std::move(undefined)), bounds_(find), pairing_(machine) {
        if (machine.settings.cores > 1) races.emplace(machine, layout);
        for (Core& core : machine.cores)
            for (Warp& warp : core.warps) tracks_.emplace_back(warp);
    }

    // Takes the records of whole cycles. An access may come just before the issue of its own instruction.
    void feed(std::span<const Word> words) {
        std::optional<Record> access;
        const auto pair_access = [&] {
            const Executed* item = access ? pairing_.access(*access) : nullptr;
            if (item && races) races->note_access(*item);
            access.reset();
        };
        each_record(words, machine.settings.threads, shadow.layout.bus_bytes, [&](const Record& record) {
            if (record.kind == Probe::ISSUE) pairing_.issue(record);
            if (record.kind != Probe::PASS) pair_access();
            if (record.kind == Probe::WRITE) pairing_.write(record);
            if (record.kind == Probe::ACCESS) access = record;
            if (record.kind == Probe::TRANSFER && record.detail) {
                shadow.note_transfer(record.rest[0]);
                if (races) races->note_transfer(record);
            }
        });
        pair_access();
    }

    // Leaves the instructions of the last `lag` cycles for later, and throws the first Difference.
    // `final` says that no more records will come; `cut_short`, that a fault or `ecall` explains that.
    void compare(Word lag, bool final, bool cut_short) {
        for (auto& queue = pairing_.queue; !queue.empty(); queue.pop_front()) {
            const Executed& item = queue.front();
            if (item.kind != Probe::ISSUE)
                refuse_unasked(item);
            else if (final || (!item.missing && uint64_t{item.cycle} + lag <= pairing_.last_issue))
                step(item, cut_short);
            else
                return;
        }
    }

private:
    Track& track_of(const Executed& item) { return tracks_[item.core * machine.settings.warps + item.warp]; }

    static std::array<unsigned, 3> sources_of(const Instruction& instruction) {
        return {instruction.first, instruction.second,
                instruction.is(AtomicOp::CAS) ? instruction.target : instruction.third};
    }

    static Mask differing(const Warp& warp, Mask mask, const Lanes& actual, const Lanes& expected,
                          Word bits = ~0u) {
        Mask lanes = 0;
        warp.each_lane(
            [&](size_t lane) { lanes |= Mask(((actual[lane] ^ expected[lane]) & bits) != 0) << lane; });
        return lanes & mask;
    }

    void step(const Executed& item, bool cut_short) {
        const Instruction& instruction = item.instruction;
        Track& track = track_of(item);
        Warp& warp = track.warp;
        const bool follows =
            warp.pc == instruction.pc && warp.mask == item.mask && warp.wait == Wait::RUNNING;
        if (track.halted || machine.faulted) {
            // Any of the instructions that were in flight may be the one whose fault the RTL reports.
            state.complete = false;
            if (follows && !track.halted) execute(track);
            return;
        }
        if (!follows) throw difference(Problem::NEXT_INSTRUCTION, item);

        const Mask doubtful = follow_undefined(item, track);
        if (item.access) check_access(item, warp);
        const Lanes before = warp.registers[instruction.target];
        const Mask writers =
            instruction.is(ControlOp::JALR) ? jump_takers(warp, instruction.first) : item.mask;
        // From here on, the warp's mask is that of its next instruction.
        if (!execute(track)) return;

        if (item.missing && !cut_short)
            throw difference(instruction.accesses() && !item.access ? Problem::NO_ACCESS : Problem::NO_WRITE,
                             item);
        if (instruction.target && !item.missing) {
            if (item.written != writers || item.rewritten) {
                Difference found = difference(Problem::WRITTEN_LANES, item, item.rewritten);
                found.rtl.mask = item.written, found.model.mask = writers;
                throw found;
            }
            const bool timed = instruction.unit == Unit::CsrOp && is_timed(instruction.csr());
            check_result(item, warp, before, timed ? writers : doubtful);
            track.undefined[instruction.target] &= ~writers;
        }
        if (item.access) note_access(item, warp);
        if (races && instruction.is(MemoryOp::FENCE)) races->acquire(item.core, item.cycle);
        std::shift_left(track.history.begin(), track.history.end(), 1);
        track.history.back() = instruction.pc;
        ++state.compared;
    }

    // Steps the model. Returns false if the instruction halted it.
    bool execute(Track& track) {
        const size_t halts = machine.halts.size();
        for (Observer* observer : machine.observers)
            while (!observer->admit(track.warp, machine.fetch(track.warp.pc))) continue;
        machine.step(track.warp);
        if (machine.halts.size() == halts) return true;
        for (Track& other : tracks_)
            other.halted |= machine.faulted ? &other == &track : &other.warp.core == &track.warp.core;
        return false;
    }

    // Learns what the probes show of undefined operands. Returns the lanes whose result is open.
    Mask follow_undefined(const Executed& item, Track& track) {
        const Instruction& instruction = item.instruction;
        Warp& warp = track.warp;
        const bool reads_flags = instruction.unit == Unit::CsrOp &&
                                 (instruction.csr() == Csr::FFLAGS || instruction.csr() == Csr::FCSR);
        if (reads_flags && track.flags_undefined && item.written) {
            warp.flags = item.values[lowest_lane(warp.mask)] & 31;
            track.flags_undefined = false;
        }
        Mask doubtful = 0;
        for (unsigned source : sources_of(instruction)) doubtful |= track.undefined[source] & warp.mask;
        if (!doubtful) return 0;
        if (item.access) {
            const auto learn = [&](unsigned number, const Lanes& values, Word offset) {
                for (unsigned lane : lanes_of(track.undefined[number] & warp.mask))
                    warp.registers[number][lane] = values[lane] - offset;
                track.undefined[number] &= ~warp.mask;
            };
            learn(instruction.second, item.access->values, 0);
            learn(instruction.first, item.access->addresses, instruction.immediate);
            return 0;
        }
        if (instruction.unit == Unit::ControlOp) track.guessed_at = warp.pc, state.guessed = true;
        track.flags_undefined |= instruction.is_floating();
        const bool mixes_lanes = instruction.unit == Unit::ExchangeOp || instruction.unit == Unit::MatrixOp;
        return mixes_lanes ? warp.mask : doubtful;
    }

    // Compares addresses and data before the model executes them.
    void check_access(const Executed& item, Warp& warp) {
        const Instruction& instruction = item.instruction;
        const Access& access = *item.access;
        if (access.warp != warp.index || access.mask != warp.mask) {
            Difference found = difference(Problem::ACCESSING_LANES, item);
            found.rtl.warp = access.warp, found.rtl.mask = access.mask;
            throw found;
        }
        Lanes addresses{};
        warp.each_lane([&](size_t lane) {
            addresses[lane] = warp.registers[instruction.first][lane] + instruction.immediate;
        });
        if (const Mask wrong = differing(warp, warp.mask, access.addresses, addresses))
            throw difference(Problem::ADDRESS, item, wrong, access.addresses, addresses);
        const Lanes& data = warp.registers[instruction.second];
        const Word stored_bits = instruction.stores() ? low_bits(8 * instruction.size()) : 0;
        if (const Mask wrong = differing(warp, warp.mask, access.values, data, stored_bits))
            throw difference(Problem::STORED_DATA, item, wrong, access.values, data);

        if (instruction.is(AtomicOp::CAS))
            for (unsigned lane : lanes_of(warp.mask))
                if (shadow.unknown_bits(warp.core, addresses[lane], 4))
                    shadow.blind_swaps.emplace(item.core, addresses[lane]);
        const unsigned lowest = lowest_lane(warp.mask);
        if (instruction.is(AtomicOp::SC) && (shadow.blind_swaps.contains({item.core, addresses[lowest]}) ||
                                             (races && races->is_contested(item.core, addresses[lowest])))) {
            // Only the RTL knows if another core's store, or a swap of an undefined word, came in between.
            // With x0 as its target, not even the probes say.
            warp.reservation.reset();
            if (item.written && item.values[lowest] == 0) machine.reserve(warp, addresses[lowest]);
            if (!instruction.target) shadow.forget(warp.core, addresses[lowest]);
        }
    }

    // The model takes the RTL's value in the lanes whose result is open.
    void check_result(const Executed& item, Warp& warp, const Lanes& before, Mask open) {
        const Instruction& instruction = item.instruction;
        Lanes& expected = warp.registers[instruction.target];
        const Mask different = differing(warp, item.written, item.values, expected);
        Mask wrong = different & ~open;
        if (item.access && !instruction.is(AtomicOp::SC))
            for (unsigned lane : lanes_of(wrong))
                if (may_load(item, warp.core, lane, expected[lane])) wrong &= ~(1u << lane);
        if (wrong) {
            Difference found = difference(Problem::RESULT, item, wrong, item.values, expected);
            for (unsigned index = 0; unsigned source : sources_of(instruction)) {
                found.sources[index] = source;
                std::ranges::copy((source == instruction.target ? before : warp.registers[source]).words,
                                  found.operands[index++]);
            }
            throw found;
        }
        for (unsigned lane : lanes_of(different)) expected[lane] = item.values[lane];
    }

    bool may_load(const Executed& item, const Core& core, unsigned lane, Word expected) const {
        const Word address = item.access->addresses[lane], actual = item.values[lane],
                   size = item.instruction.size();
        if (actual != item.instruction.extended(actual)) return false;
        const Word unknown = shadow.unknown_bits(core, address, size);
        if (!((actual ^ expected) & low_bits(8 * size) & ~unknown) ||
            (unknown && item.instruction.is_atomic()))
            return true;
        if (!races) return false;
        return unknown ? races->is_contested(item.core, address)
                       : races->may_see(item.core, address, size, actual);
    }

    void note_access(const Executed& item, const Warp& warp) {
        const Instruction& instruction = item.instruction;
        const Word size = instruction.size();
        for (unsigned lane : lanes_of(item.mask)) {
            const Word address = item.access->addresses[lane];
            if (bounds_ && !bounds_.holds(address, size))
                throw difference(Problem::OUT_OF_BOUNDS, item, 1u << lane, item.access->addresses);
            if (!instruction.stores()) continue;
            shadow.note_store(warp.core, address, size, instruction.is_atomic());
            if (!races || warp.core.is_local(address)) continue;
            if (!instruction.is_atomic())
                races->store(item.core, item.cycle, address, size, item.access->values[lane]);
            else if (!instruction.is(AtomicOp::SC))
                races->acquire(item.core, item.cycle);
        }
    }

    void refuse_unasked(const Executed& item) {
        if (!track_of(item).halted && !machine.faulted)
            throw difference(item.kind == Probe::WRITE ? Problem::UNASKED_WRITE : Problem::UNASKED_ACCESS,
                             item);
    }

    Difference difference(Problem problem, const Executed& item, Mask lanes = 0, const Lanes& rtl = {},
                          const Lanes& model = {}) {
        const Instruction& instruction = item.instruction;
        const Track& track = track_of(item);
        Difference found{Word(problem),
                         item.core,
                         item.warp,
                         instruction.pc,
                         item.cycle,
                         lanes,
                         instruction.target,
                         instruction.size(),
                         instruction.stores(),
                         instruction.is_atomic(),
                         track.guessed_at,
                         {item.warp, instruction.pc, item.mask},
                         {item.warp, track.warp.pc, track.warp.mask, Word(track.warp.wait)}};
        std::ranges::copy(rtl.words, found.rtl.values);
        std::ranges::copy(model.words, found.model.values);
        std::ranges::copy(track.history, found.earlier);
        return found;
    }

    Bounds bounds_;
    Pairing pairing_;
    std::vector<Track> tracks_;
};
