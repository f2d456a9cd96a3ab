"""One run of the model as a debugger sees it: lanes with registers, memory, and a PC each."""

import ctypes
import struct
from collections.abc import Iterable, Mapping
from ctypes import CDLL, byref, c_void_p
from functools import cache
from pathlib import Path

from ...backends.grid import Grid, thread_name
from ...compiler.hints import COORDINATES
from ...config import Sizes
from ...isa.control import Wait
from ...isa.memory_map import LOCAL_MEMORY_BASE
from ...model import tables
from ...model.library import Native, load_library
from ...model.records import LiveWarp
from ..watching import Modelled
from .records import NO_THREAD, RECORDS, Breakpoint, Hit, Lane, Pause, Point, Registers

#: GDB numbers the integer registers, the PC, the float registers, and then fflags, frm and fcsr.
PC = 32
_TRIPLE = struct.Struct("<3I")
_WAITS = {Wait.BARRIER: "at a barrier", Wait.GLOBAL_BARRIER: "at a barrier", Wait.WSPAWN: "at wspawn"}


@cache
def debugger_library() -> CDLL:
    own = tables.header(
        tables.constant("NO_THREAD", NO_THREAD),
        *map(tables.enum, (Point, Pause)),
        *map(tables.structure, RECORDS),
    )
    return load_library("the debugger", Path(__file__).with_name("native"), {"debugger_tables.h": own})


class Target(Native):
    """Threads are numbered from 0, as `mhartid` does."""

    def __init__(self, backend: Modelled, grid: Grid | None, symbols: Mapping[str, int]) -> None:
        self.machine, self._backend, self._grid = backend.machine, backend, grid
        self._coordinates = [symbols.get(f"{symbol}.own") for symbol in COORDINATES.values()]
        self.threads = range(Sizes(self.machine.config).total_threads)
        super().__init__(debugger_library(), "debugger", self.machine)

    def resume(
        self, focus: int, breakpoints: Iterable[tuple[int, int, int]], stepping: int | None, only: int | None
    ) -> None:
        """Says where the run is to pause next: after an instruction of `stepping`, or at a breakpoint."""
        points = [Breakpoint(*each) for each in breakpoints]
        threads = (NO_THREAD if thread is None else thread for thread in (stepping, only))
        self.call("resume", focus, *threads, (Breakpoint * len(points))(*points), len(points))

    def hit(self) -> Hit:
        hit = Hit()
        self.call("hit", byref(hit))
        return hit

    def lane(self, thread: int) -> Lane:
        lane = Lane()
        self.call("lane", thread, byref(lane))
        return lane

    def thread_at(self, core: int, warp: int, lane: int) -> int:
        config = self.machine.config
        return (core * config.warps + warp) * config.threads + lane

    def first_thread(self, warp: LiveWarp) -> int:
        """That of the lowest active lane."""
        return self.thread_at(warp.core, warp.warp, max((warp.mask & -warp.mask).bit_length() - 1, 0))

    def names(self, thread: int) -> tuple[str, str]:
        """What to call a thread, and what more there is to say of it."""
        lane, config = self.lane(thread), self.machine.config
        item = (lane.group, lane.index) if lane.in_item and lane.live else None
        state = (
            _WAITS.get(Wait(lane.wait), "active" if lane.active else "on another path")
            if lane.live
            else "idle"
        )
        place = thread_name(config, thread, None, None)
        return (
            (thread_name(config, thread, self._grid, item), f"{place}, {state}") if item else (place, state)
        )

    def registers(self, thread: int) -> list[int]:
        state = Registers()
        self.call("registers", thread, byref(state))
        status = state.flags, state.rounding, state.rounding << 5 | state.flags
        return [*state.values[:PC], self.lane(thread).pc, *state.values[PC:], *status]

    def set_register(self, thread: int, number: int, value: int) -> None:
        """A lane's PC belongs to its path, so it cannot be changed."""
        values = self.registers(thread)
        if number == PC and value != values[PC]:
            raise ValueError("A lane cannot leave its warp")
        values[number] = value
        flags, rounding = (value, value >> 5) if number == len(values) - 1 else values[-3:-1]
        state = Registers(tuple(values[:PC] + values[PC + 1 : -3]), flags, rounding)
        self.call("set_registers", thread, byref(state))

    def read(self, thread: int, address: int, size: int) -> bytes:
        for which, start in enumerate(self._coordinates):
            if self._grid and start and start <= address <= start + _TRIPLE.size - size:
                if not (lane := self.lane(thread)).in_item:
                    # No thread has these. An error would make GDB stop at a condition on them.
                    return b"\xff" * size
                triple = self._grid.coordinates(lane.group, lane.index)[which]
                return _TRIPLE.pack(*triple)[address - start :][:size]
        return b"".join(
            ctypes.string_at(local, len(part)) if local else self._backend.read(part.start, len(part))
            for part, local in self._parts(thread, address, size)
        )

    def write(self, thread: int, address: int, data: bytes) -> None:
        for part, local in self._parts(thread, address, len(data)):
            piece = data[part.start - address : part.stop - address]
            if local:
                ctypes.memmove(local, piece, len(piece))
            else:
                self._backend.write(part.start, piece)

    def _parts(self, thread: int, address: int, size: int) -> list[tuple[range, int | None]]:
        """Cuts a range at the ends of local memory. A part within it comes with its address on the host."""
        start, end = LOCAL_MEMORY_BASE, LOCAL_MEMORY_BASE + self.machine.config.local_memory_bytes
        local = self.call("local_memory", thread, returns=c_void_p) + max(address - start, 0)
        zones = (0, start, None), (start, end, local), (end, 1 << 32, None)
        parts = [(range(max(address, low), min(address + size, high)), host) for low, high, host in zones]
        return [(part, host) for part, host in parts if part]
