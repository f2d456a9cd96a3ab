"""The memory that a kernel may access, which an OpenCL launch declares."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..isa.memory_map import CONSOLE_BASE, COUNTER_DUMP_BASE, COUNTER_DUMP_STRIDE, HIGH_IO_BASE
from .interface import Backend


class Region(NamedTuple):
    """A buffer or a local window. An `internal` one is the launch's own, and no message names it."""

    name: str
    address: int
    size: int
    internal: bool = False

    @property
    def end(self) -> int:
        return self.address + self.size


def declare(backend: Backend, regions: Iterable[Region]) -> None:
    """Confines the next run to these regions, its stacks and the I/O addresses, if `backend` checks."""
    if method := getattr(backend, "declare_regions", None):
        method(regions)


class Bounds:
    def __init__(self, regions: Sequence[Region], stacks: range, cores: int) -> None:
        self._named = [region for region in regions if not region.internal]
        # The rest of the low I/O range is left out, since an offset from a null pointer lands there.
        spans = [
            (CONSOLE_BASE, COUNTER_DUMP_BASE + cores * COUNTER_DUMP_STRIDE),
            (HIGH_IO_BASE, 1 << 32),
            (stacks.start, stacks.stop),
            *((region.address, region.end) for region in regions),
        ]
        self._starts, self._ends = [0], [0]
        for start, end in sorted(spans):
            if start <= self._ends[-1]:
                self._ends[-1] = max(self._ends[-1], end)
            else:
                self._starts.append(start)
                self._ends.append(end)

    def _holds(self, start: int, end: int) -> bool:
        return end <= self._ends[bisect_right(self._starts, start) - 1]

    def first_outside(self, addresses: Sequence[int], size: int) -> int | None:
        """The index of the first access that leaves the regions."""
        if self._holds(min(addresses), max(addresses) + size):
            return None
        return next(
            (n for n, address in enumerate(addresses) if not self._holds(address, address + size)), None
        )

    def describe(self, address: int) -> str:
        """Where an address lies, from the nearest named region."""
        if not self._named:
            return "The kernel has no buffers."
        nearest = min(self._named, key=lambda region: max(region.address - address, address - region.end))
        if address < nearest.address:
            place = f"{nearest.address - address:,} bytes before its start"
        else:
            place = f"at offset {address - nearest.address:,}"
        extent = f"{nearest.size:,} bytes at 0x{nearest.address:08x}"
        return f"The nearest is {nearest.name}, {extent}: this is {place}."
