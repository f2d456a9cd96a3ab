// What moves a warp's PC and mask: jumps, and the SIMT instructions in both modes of divergence.
// Each function runs with `warp.pc` at the address after the instruction.
#pragma once
#include "waiting.h"

inline void check_target(Word target, Mask takers) {
    if (target & 3 || target < IO_BASE) throw Trap{Cause::BAD_JUMP, target, lowest_lane(takers)};
}

inline void carry_out_request(Warp& warp) {
    if (!warp.request) return;
    if (warp.request->operation == ControlOp::TMC) {
        warp.pc = warp.request->pc + 4;
        warp.set_mask(warp.request->first);
        warp.request.reset();
    } else if (warp.request->operation == ControlOp::BARRIER) {
        arrive(warp);
    } else {
        wait_to_spawn(warp);
    }
}

inline bool take_path(Warp& warp) {
    const std::optional<Path> path = warp.paths.take();
    if (!path) return false;
    warp.pc = path->pc;
    warp.set_mask(path->mask);
    return true;
}

// Goes on with the next path, after the instruction has put away all lanes of its own.
inline void choose_path(Warp& warp) {
    Paths& paths = warp.paths;
    if (take_path(warp)) return;
    if (paths.synced.empty()) {
        stop(warp);
    } else if (warp.request && warp.request->operation == ControlOp::TMC) {
        paths.clear();
        carry_out_request(warp);
    } else if (paths.dropped) {
        warp.wait = Wait::SYNC;
        warp.waiting_pc = warp.pc - 4;
    } else {
        paths.release_synced();
        take_path(warp);
        carry_out_request(warp);
    }
}

// Ends an instruction that leaves its lanes at the next one, where they may meet others.
inline void fall_through(Warp& warp) {
    if (!warp.paths.would_change_at(warp.pc)) return;
    warp.paths.add(warp.pc, warp.mask);
    choose_path(warp);
}

// A conditional branch, or a `jal` that links nothing.
inline void branch(Warp& warp, Word target, Mask takers) {
    const Word pc = warp.pc - 4;
    if (!warp.automatic() && takers != 0 && takers != warp.mask) {
        if (!warp.core.disagreement) warp.core.disagreement = pc;
        takers = takers >> lowest_lane(warp.mask) & 1 ? warp.mask : 0;
    }
    if (!takers) return fall_through(warp);
    check_target(target, takers);
    warp.paths.add(warp.pc, warp.mask & ~takers);
    if (target <= pc)
        warp.paths.back_edge(target, takers, warp.mode & Word(Mode::DIRECTED));
    else
        warp.paths.add(target, takers);
    choose_path(warp);
}

// Links and moves the lanes of `takers`. The path's other lanes stay, to execute the jump again.
inline void jump(Warp& warp, Word target, Mask takers, unsigned link, unsigned base) {
    const Mask stayers = warp.mask & ~takers;
    check_target(target, takers);
    warp.set_mask(takers);
    warp.write_all(link, warp.pc);
    warp.paths.add(warp.pc - 4, stayers);
    warp.paths.add(target, takers, is_link(link) ? 1 : link == 0 && is_link(base) ? -1 : 0);
    choose_path(warp);
}

inline void sync(Warp& warp, std::optional<WarpRequest> request = std::nullopt) {
    if (request) warp.request = request;
    if (!warp.automatic()) return carry_out_request(warp);
    warp.paths.add_synced(warp.pc, warp.mask);
    warp.paths.forget_yields();
    choose_path(warp);
}

inline void give_way(Warp& warp) {
    warp.paths.add_yielded(warp.pc, warp.mask);
    choose_path(warp);
}

inline void set_thread_mask(Warp& warp, Mask mask) {
    if (mask) return sync(warp, WarpRequest{ControlOp::TMC, mask, 0, warp.pc - 4});
    warp.paths.forget_yields();
    choose_path(warp);
}

inline void predicate(Warp& warp, Mask true_lanes, Mask restored) {
    Paths& paths = warp.paths;
    if (warp.automatic()) paths.dropped |= warp.mask & ~true_lanes;
    const Mask mask =
        true_lanes ? true_lanes : restored & (warp.automatic() ? paths.dropped : warp.full_mask());
    paths.dropped &= ~mask;
    paths.forget_yields();
    paths.add(warp.pc, mask);
    choose_path(warp);
}

// Runs the lanes of `first`, and leaves the warp's other active lanes waiting on the IPDOM stack.
inline void push(Warp& warp, Mask first) {
    if (warp.ipdom.size() == warp.core.machine.settings.ipdom_depth) throw Trap{Cause::IPDOM_OVERFLOW};
    warp.ipdom.push_back({warp.mask, warp.mask & ~first, warp.pc});
    warp.set_mask(first);
}

inline void split(Warp& warp, Mask true_lanes, unsigned token_register) {
    const Mask false_lanes = warp.mask & ~true_lanes;
    warp.write_all(token_register, warp.ipdom.size());
    if (true_lanes && false_lanes && !warp.automatic())
        push(warp, std::popcount(true_lanes) >= std::popcount(false_lanes) ? true_lanes : false_lanes);
}

// Runs the lanes that wait in the top entry, or pops it if they have run.
inline void join(Warp& warp) {
    if (warp.automatic()) return;
    if (warp.ipdom.empty()) throw Trap{Cause::IPDOM_UNDERFLOW};
    IpdomEntry& entry = warp.ipdom.back();
    if (entry.waiting_mask) {
        warp.pc = entry.resume_pc;
        warp.set_mask(std::exchange(entry.waiting_mask, 0));
    } else {
        warp.set_mask(entry.original_mask);
        warp.ipdom.pop_back();
    }
}
