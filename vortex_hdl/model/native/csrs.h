// Reads and writes of control and status registers.
#pragma once
#include "machine.h"

inline Word active_warps(const Core& core) {
    uint64_t warps = 0;
    for (const Warp& warp : core.warps) warps |= uint64_t{warp.wait != Wait::STOPPED} << warp.index;
    return warps;
}

// The value in lane 0.
inline Word read_csr(const Warp& warp, Csr csr) {
    const Core& core = warp.core;
    const Machine& machine = core.machine;
    switch (csr) {
    case Csr::FFLAGS: return warp.flags;
    case Csr::FRM: return warp.rounding;
    case Csr::FCSR: return warp.rounding << 5 | warp.flags;
    case Csr::MISA: return MISA_VALUE;
    case Csr::MSCRATCH: return core.scratch;
    case Csr::RECONVERGE: return warp.mode;
    case Csr::YIELDED: return !warp.paths.yielded.empty();
    case Csr::MCYCLE:
    case Csr::CYCLE_2020: return machine.cycles;
    case Csr::MCYCLE_H:
    case Csr::CYCLE_H_2020: return machine.cycles >> 32;
    case Csr::MINSTRET: return core.thread_instructions;
    case Csr::MINSTRET_H: return core.thread_instructions >> 32;
    case Csr::INSTRET_2020: return core.warp_instructions;
    case Csr::INSTRET_H_2020: return core.warp_instructions >> 32;
    case Csr::THREAD_ID:
    case Csr::THREAD_ID_2020: return 0;
    case Csr::WARP_ID:
    case Csr::WARP_ID_2020: return warp.index;
    case Csr::CORE_ID:
    case Csr::CORE_ID_2020: return core.index;
    case Csr::MHARTID:
    case Csr::GLOBAL_THREAD_ID_2020: return warp.thread_id(0);
    case Csr::GLOBAL_WARP_ID_2020: return warp.global_index;
    case Csr::ACTIVE_WARPS: return active_warps(core);
    case Csr::ACTIVE_THREADS: return warp.mask;
    case Csr::NUM_THREADS:
    case Csr::NUM_THREADS_2020: return warp.threads;
    case Csr::NUM_WARPS:
    case Csr::NUM_WARPS_2020: return machine.settings.warps;
    case Csr::NUM_CORES:
    case Csr::NUM_CORES_2020: return machine.settings.cores;
    case Csr::LOCAL_MEM_BASE: return LOCAL_MEMORY_BASE;
    case Csr::LOCAL_MEM_SIZE: return core.local_bytes;
    }
    if (std::ranges::binary_search(READ_AS_ZERO, Word(csr))) return 0;
    throw Trap{Cause::ILLEGAL_CSR, Word(csr)};
}

// Whether each lane reads one more than the lane below. Other CSRs are the same in all lanes.
constexpr bool counts_lanes(Csr csr) {
    using enum Csr;
    return csr == THREAD_ID || csr == THREAD_ID_2020 || csr == MHARTID || csr == GLOBAL_THREAD_ID_2020;
}

// Whether the value depends on timing.
constexpr bool is_timed(Csr csr) {
    using enum Csr;
    constexpr Csr TIMED[] = {MCYCLE,     MCYCLE_H,     MINSTRET,     MINSTRET_H,    ACTIVE_WARPS,
                             CYCLE_2020, CYCLE_H_2020, INSTRET_2020, INSTRET_H_2020};
    return std::ranges::count(TIMED, csr);
}

inline void write_csr(Warp& warp, Csr csr, Word value) {
    switch (csr) {
    case Csr::FFLAGS: warp.flags = value & 31; break;
    case Csr::FRM: warp.rounding = value & 7; break;
    case Csr::FCSR: warp.flags = value & 31, warp.rounding = value >> 5 & 7; break;
    case Csr::MSCRATCH: warp.core.scratch = value; break;
    case Csr::RECONVERGE:
        warp.mode = value & 3;
        if (!warp.automatic()) warp.paths.clear(), warp.request.reset();
        break;
    default: break;
    }
}
