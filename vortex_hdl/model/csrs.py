"""Reads and writes of control and status registers."""

from collections.abc import Callable

from ..isa import memory_map
from ..isa.control import Wait
from ..isa.csrs import MISA_VALUE, READ_AS_ZERO, Csr
from ..isa.reconvergence import Mode
from .integer import WORD
from .warp import Warp


def _active_warps(warp: Warp) -> int:
    return sum(1 << other.index for other in warp.core.warps if other.wait is not Wait.STOPPED) & WORD


def _thread_id(warp: Warp, lane: int) -> int:
    return warp.global_index * warp.threads + lane


#: How a lane reads each CSR.
READERS: dict[int, Callable[[Warp, int], int]] = {
    Csr.FFLAGS: lambda warp, _: warp.flags,
    Csr.FRM: lambda warp, _: warp.rounding,
    Csr.FCSR: lambda warp, _: warp.rounding << 5 | warp.flags,
    Csr.MISA: lambda warp, _: MISA_VALUE,
    Csr.MSCRATCH: lambda warp, _: warp.core.scratch,
    Csr.RECONVERGE: lambda warp, _: int(warp.mode),
    Csr.YIELDED: lambda warp, _: int(bool(warp.paths.yielded)),
    Csr.MCYCLE: lambda warp, _: warp.core.machine.cycles & WORD,
    Csr.MCYCLE_H: lambda warp, _: warp.core.machine.cycles >> 32,
    Csr.MINSTRET: lambda warp, _: warp.core.thread_instructions & WORD,
    Csr.MINSTRET_H: lambda warp, _: warp.core.thread_instructions >> 32,
    Csr.INSTRET_2020: lambda warp, _: warp.core.warp_instructions & WORD,
    Csr.INSTRET_H_2020: lambda warp, _: warp.core.warp_instructions >> 32,
    Csr.THREAD_ID: lambda _, lane: lane,
    Csr.WARP_ID: lambda warp, _: warp.index,
    Csr.CORE_ID: lambda warp, _: warp.core.index,
    Csr.MHARTID: _thread_id,
    Csr.GLOBAL_WARP_ID_2020: lambda warp, _: warp.global_index,
    Csr.ACTIVE_WARPS: lambda warp, _: _active_warps(warp),
    Csr.ACTIVE_THREADS: lambda warp, _: warp.mask,
    Csr.NUM_THREADS: lambda warp, _: warp.threads,
    Csr.NUM_WARPS: lambda warp, _: warp.core.config.warps,
    Csr.NUM_CORES: lambda warp, _: warp.core.config.cores,
    Csr.LOCAL_MEM_BASE: lambda warp, _: memory_map.LOCAL_MEMORY_BASE,
    Csr.LOCAL_MEM_SIZE: lambda warp, _: warp.core.config.local_memory_bytes,
}
_SYNONYMS = {
    Csr.THREAD_ID_2020: Csr.THREAD_ID,
    Csr.WARP_ID_2020: Csr.WARP_ID,
    Csr.GLOBAL_THREAD_ID_2020: Csr.MHARTID,
    Csr.CORE_ID_2020: Csr.CORE_ID,
    Csr.NUM_THREADS_2020: Csr.NUM_THREADS,
    Csr.NUM_WARPS_2020: Csr.NUM_WARPS,
    Csr.NUM_CORES_2020: Csr.NUM_CORES,
    Csr.CYCLE_2020: Csr.MCYCLE,
    Csr.CYCLE_H_2020: Csr.MCYCLE_H,
}
READERS |= {number: READERS[same] for number, same in _SYNONYMS.items()}
READERS |= {number: lambda warp, _: 0 for number in READ_AS_ZERO}

#: CSRs whose value depends on timing.
TIMED = frozenset({
    Csr.MCYCLE, Csr.MCYCLE_H, Csr.MINSTRET, Csr.MINSTRET_H, Csr.ACTIVE_WARPS,
    Csr.CYCLE_2020, Csr.CYCLE_H_2020, Csr.INSTRET_2020, Csr.INSTRET_H_2020,
})  # fmt: skip


def write(warp: Warp, number: int, value: int) -> None:
    match number:
        case Csr.FFLAGS:
            warp.flags = value & 31
        case Csr.FRM:
            warp.rounding = value & 7
        case Csr.FCSR:
            warp.flags, warp.rounding = value & 31, value >> 5 & 7
        case Csr.MSCRATCH:
            warp.core.scratch = value
        case Csr.RECONVERGE:
            warp.mode = Mode(value & 3)
            if not warp.automatic:
                warp.paths.clear()
                warp.request = None
