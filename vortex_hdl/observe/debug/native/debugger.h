// Pauses the model at breakpoints and after steps, and knows where each lane is.
#pragma once
#include "debugger_tables.h"
#include "hints.h"
#include "machine.h"

class Debugger : public Observer {
public:
    Machine& machine;
    std::vector<Breakpoint> breakpoints;
    Hit hit{};

    // It looks first, since other observers take note of an instruction that they admit.
    explicit Debugger(Machine& machine)
        : machine(machine),
          items_(machine.settings.cores * machine.settings.warps * machine.settings.threads) {
        machine.observers.insert(machine.observers.begin(), this);
    }

    Warp& warp_of(Word thread) const {
        const Word warp = thread / machine.settings.threads;
        return machine.cores[warp / machine.settings.warps].warps[warp % machine.settings.warps];
    }

    // The run will pause once `stepping` has executed an instruction, and at breakpoints that `only` meets.
    // The warp of `focus` goes first, and for long, so that the user's thread is the next to be heard of.
    void resume(Word focus, Word stepping, Word only) {
        constexpr unsigned LONG_TURN = 1 << 16;
        hit = {}, stepping_ = stepping, only_ = only, has_stepped_ = false;
        if (std::erase(machine.ready, &warp_of(focus))) {
            machine.ready.push_front(&warp_of(focus));
            machine.turn_left = LONG_TURN;
        }
    }

    bool admit(Warp& warp, const Instruction& instruction) override {
        if (!hit.pause && has_stepped_ && !is_waiting(warp_of(stepping_)))
            hit = {Word(Pause::STEPPED), 0, 0, stepping_, 1};
        if (hit.pause) return false;
        const Mask stepping = warp.mask & lane_of(warp, stepping_);
        const Mask watched = only_ == NO_THREAD ? warp.mask : warp.mask & lane_of(warp, only_);
        for (const Breakpoint& each : breakpoints) {
            if (stepping && each.point <= Word(Point::HARDWARE)) continue;
            if (const Mask lanes = watched & lanes_at(each, warp, instruction)) {
                hit = {Word(Pause::POINT), each.point, each.address, warp.thread_id(0), lanes};
                return false;
            }
        }
        has_stepped_ |= stepping != 0;
        follow_items(warp, instruction);
        return true;
    }

    Lane lane(Word thread) const {
        const Warp& warp = warp_of(thread);
        const Mask bit = lane_of(warp, thread);
        Lane state = items_[thread];
        state.wait = Word(warp.wait);
        const auto place = [&](Mask lanes, Word pc) {
            if (lanes & bit) state.live = true, state.pc = pc;
        };
        for (const IpdomEntry& entry : warp.ipdom) place(entry.original_mask, entry.resume_pc);
        place(warp.mask | warp.paths.dropped, warp.pc);
        for (const PathSet* paths : {&warp.paths.runnable, &warp.paths.yielded, &warp.paths.synced})
            for (const Path& path : *paths) place(path.mask, path.pc);
        state.active = (warp.mask & bit) != 0;
        return state;
    }

private:
    // A step over a barrier ends only when the others have come.
    static bool is_waiting(const Warp& warp) {
        return warp.wait != Wait::RUNNING && warp.wait != Wait::STOPPED;
    }

    static Mask lane_of(const Warp& warp, Word thread) {
        return thread / warp.threads == warp.global_index ? 1u << thread % warp.threads : 0;
    }

    // GDB expects RISC-V to stop before an access that it watches.
    static Mask lanes_at(const Breakpoint& each, const Warp& warp, const Instruction& instruction) {
        const Point point = Point(each.point);
        if (point <= Point::HARDWARE) return instruction.pc == each.address ? warp.mask : 0;
        if (!instruction.accesses() || (point == Point::WRITE && !instruction.stores()) ||
            (point == Point::READ && instruction.is(MemoryOp::STORE)))
            return 0;
        return warp.ballot([&](size_t lane) {
            const Word address = warp.registers[instruction.first][lane] + instruction.immediate;
            return address - each.address < each.size || each.address - address < instruction.size();
        });
    }

    void follow_items(const Warp& warp, const Instruction& instruction) {
        const bool begins = is_hint(instruction, ITEM_HINT);
        if (!begins && note_of(instruction) != Note::END) return;
        for (unsigned lane : lanes_of(warp.mask))
            items_[warp.thread_id(lane)] = {.in_item = begins,
                                            .group = warp.registers[instruction.first][lane],
                                            .index = warp.registers[instruction.second][lane]};
    }

    std::vector<Lane> items_;
    Word stepping_ = NO_THREAD, only_ = NO_THREAD;
    bool has_stepped_ = false;
};
