// Looks at each instruction before the model executes it, and pauses the run at a finding.
#pragma once
#include <set>

#include "hints.h"
#include "history.h"
#include "propagation.h"

class Sanitizer : public Observer {
public:
    // One for each kind of mistake at each instruction.
    std::vector<Finding> findings;

    Sanitizer(Machine& machine, ShadowMemory& memory, const RunLayout& layout, std::vector<Span> regions,
              Bounds::Find find)
        : machine_(machine), memory_(memory), layout_(layout), bounds_(find), variables_(std::move(regions)),
          order_(machine.settings, layout.is_launch),
          threads_(machine.settings.cores * machine.settings.warps * machine.settings.threads) {
        memory.begin_run(layout);
        machine.observers.push_back(this);
        for (Word id = 0; id < threads_.size(); ++id) {
            threads_[id].id = id;
            std::fill(threads_[id].registers + 1, std::end(threads_[id].registers), Shadow{~0u});
        }
    }

    bool admit(Warp& warp, const Instruction& instruction) override {
        if (!paused_.empty() && paused_.erase(&warp)) return true;
        const size_t known = findings.size();
        look_at(warp, instruction);
        if (findings.size() == known) return true;
        paused_.insert(&warp);
        return false;
    }

    void met(const std::vector<Warp*>& warps, Wait reason) override { order_.warps_meet(warps, reason); }

private:
    // An instruction in one lane.
    struct Step {
        Warp& warp;
        const Instruction& instruction;
        unsigned lane;
        Thread& thread;

        Operand read(unsigned number) const {
            return {warp.registers[number][lane], thread.registers[number]};
        }
        Operand first() const { return read(instruction.first); }
        Operand second() const {
            const Operand operand = read(instruction.second);
            return {operand.value | instruction.immediate, operand.shadow};
        }
        void write(Shadow shadow) const {
            if (instruction.target) thread.registers[instruction.target] = shadow;
        }
    };

    // In computing.h.
    void calculate(const Step& step);
    void exchange(Warp& warp, const Instruction& instruction);
    void steer(const Step& step);

    // In accessing.h.
    void access(const Step& step);
    void update(const Step& step, Place place, Shadow found, bool global);
    bool is_shared(const Step& step, Word address, Tag pointer);
    Word left_by_other_groups(const Thread& thread, Place place, Word size) const;
    void check_order(const Step& step, Place place, Word address, Tag pointer, bool local, Shadow found);
    static bool changes_nothing(const Step& step, Word address);
    Tag origin(const Step& step, Word address, Tag pointer);

    // In hinting.h.
    void take_hint(const Step& step);
    static void point(const Step& step, Tag tag);

    void look_at(Warp& warp, const Instruction& instruction) {
        const auto each = [&](Mask lanes, auto visit) {
            for (unsigned lane : lanes_of(lanes))
                (this->*visit)(Step{warp, instruction, lane, threads_[warp.thread_id(lane)]});
        };
        if (instruction.accesses()) {
            each(warp.mask, &Sanitizer::access);
        } else if (instruction.unit == Unit::ExchangeOp) {
            exchange(warp, instruction);
            order_.lanes_meet(warp);
        } else if (instruction.unit == Unit::ControlOp) {
            each(instruction.is(ControlOp::JALR) ? jump_takers(warp, instruction.first) : warp.mask,
                 &Sanitizer::steer);
            if (!warp.automatic() || instruction.is(ControlOp::SYNC) || instruction.is(ControlOp::TMC))
                order_.lanes_meet(warp);
        } else if (instruction.target) {
            each(warp.mask, &Sanitizer::calculate);
            // Code that asks which lanes are with it, as `vx_serial` does, counts on their moving in step.
            if (instruction.unit == Unit::CsrOp && instruction.csr() == Csr::ACTIVE_THREADS)
                order_.lanes_meet(warp);
        } else {
            order_.now += note_of(instruction) == Note::MET || note_of(instruction) == Note::BEGIN;
            each(warp.mask, &Sanitizer::take_hint);
        }
    }

    bool in_stacks(Word address) const { return layout_.stack_top - 1 - address < layout_.stack_size; }

    // What a library function copies, or does atomically, is blamed on the line that asked for it.
    static Word blamed_pc(const Step& step) {
        return step.thread.manner == Note::PLAIN ? step.instruction.pc : step.thread.manner_pc;
    }

    Finding finding(Mistake mistake, const Step& step, Tag tag, Word address) const {
        const Instruction& instruction = step.instruction;
        const Deed deed = !instruction.stores()     ? Deed::READS
                          : instruction.is_atomic() ? Deed::UPDATES
                                                    : Deed::WRITES;
        Finding found{Word(mistake),      address,
                      instruction.size(), tag.is_pointer() ? tag.at : 0,
                      variables_[tag],    step.thread.at(blamed_pc(step), deed)};
        const std::vector<Word>& calls = step.thread.calls;
        std::copy_n(calls.rbegin(), std::min<size_t>(calls.size(), CALLERS), found.callers);
        return found;
    }

    void report_uninitialised(Mistake mistake, const Step& step, Shadow value) {
        Finding found = finding(mistake, step, value.tag.is_origin ? value.tag : Tag{}, 0);
        found.other.pc = value.tag.is_origin ? value.tag.at : 0;
        report(found);
    }

    void report(const Finding& found) {
        if (reported_.emplace(found.mistake, found.actor.pc).second) findings.push_back(found);
    }

    // As many as a Stamp can tell apart, and as a core has threads.
    static constexpr Word MOST_ITEMS = 1 << 11;

    Machine& machine_;
    ShadowMemory& memory_;
    const RunLayout layout_;
    Bounds bounds_;
    Variables variables_;
    Order order_;
    History reads_, writes_;
    std::vector<Thread> threads_;
    std::unordered_map<uint64_t, std::shared_ptr<Group>> groups_;
    std::set<std::pair<Word, Word>> reported_;
    // The warps whose next instruction has been looked at already.
    std::set<const Warp*> paused_;
};
