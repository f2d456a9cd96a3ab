// How warps start and stop, and wait for each other at barriers and at `wspawn`.
#pragma once
#include "machine.h"

using Warps = std::vector<Warp*>;

inline Warps warps_where(Core& core, auto chosen) {
    Warps warps;
    for (Warp& warp : core.warps)
        if (chosen(warp)) warps.push_back(&warp);
    return warps;
}

inline Warps live_warps(Core& core) {
    return warps_where(core, [](const Warp& warp) { return warp.wait != Wait::STOPPED; });
}

inline void wake(Warp& warp) {
    warp.wait = Wait::RUNNING;
    warp.request.reset();
    if (!std::exchange(warp.queued, true)) warp.core.machine.ready.push_back(&warp);
}

inline void wake_together(const Warps& warps, Wait reason) {
    for (Observer* observer : warps[0]->core.machine.observers) observer->met(warps, reason);
    for (Warp* warp : warps) wake(*warp);
}

inline void prepare_to_start(Warp& warp, Word pc, Word mode) {
    warp.pc = pc;
    warp.set_mask(1);
    warp.mode = mode;
    warp.ipdom.clear();
    warp.paths = {};
}

struct Barrier {
    Word number = 0, count = 0;
};

// The barrier at which a warp waits, or zeros.
inline Barrier barrier_of(const Warp& warp) {
    if (warp.wait != Wait::BARRIER && warp.wait != Wait::GLOBAL_BARRIER) return {};
    const Word barriers = warp.core.machine.settings.barriers;
    return {warp.request->first % barriers, std::min(warp.request->second, LARGEST_BARRIER_COUNT)};
}

inline Warps waiters(Core& core, Wait wait, Word number) {
    return warps_where(
        core, [=](const Warp& warp) { return warp.wait == wait && barrier_of(warp).number == number; });
}

// A core has arrived once all its live warps have.
inline void try_global_barrier(Core& core) {
    const Warps live = live_warps(core);
    if (live.empty()) return;
    const auto [number, count] = barrier_of(*live[0]);
    if (waiters(core, Wait::GLOBAL_BARRIER, number) != live) return;
    Warps arrived;
    Word cores = 0;
    for (Core& other : core.machine.cores) {
        const Warps warps = waiters(other, Wait::GLOBAL_BARRIER, number);
        if (warps.empty() || warps != live_warps(other)) continue;
        arrived.insert(arrived.end(), warps.begin(), warps.end());
        ++cores;
    }
    if (cores >= count) wake_together(arrived, Wait::GLOBAL_BARRIER);
}

// `wspawn` takes effect once its warp is the only live one.
inline void try_spawn(Core& core) {
    const Warps live = live_warps(core);
    if (live.size() != 1 || live[0]->wait != Wait::WSPAWN) return;
    Warp& caller = *live[0];
    const WarpRequest request = *caller.request;
    Warps warps =
        warps_where(core, [&](const Warp& warp) { return warp.index < request.first && &warp != &caller; });
    for (Warp* warp : warps) prepare_to_start(*warp, request.second, caller.mode);
    warps.push_back(&caller);
    wake_together(warps, Wait::WSPAWN);
}

inline void stop(Warp& warp) {
    warp.wait = Wait::STOPPED;
    warp.set_mask(0);
    try_spawn(warp.core);
    try_global_barrier(warp.core);
}

inline void arrive(Warp& warp) {
    warp.wait = warp.request->first & SIGN ? Wait::GLOBAL_BARRIER : Wait::BARRIER;
    warp.waiting_pc = warp.request->pc;
    const auto [number, count] = barrier_of(warp);
    if (count < 2)
        wake_together({&warp}, warp.wait);
    else if (warp.wait == Wait::GLOBAL_BARRIER)
        try_global_barrier(warp.core);
    else if (const Warps warps = waiters(warp.core, Wait::BARRIER, number); warps.size() >= count)
        wake_together(warps, Wait::BARRIER);
}

inline void wait_to_spawn(Warp& warp) {
    warp.wait = Wait::WSPAWN;
    warp.waiting_pc = warp.request->pc;
    try_spawn(warp.core);
}
