"""The memory that a kernel may access, which its launch declares."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from ..isa.memory_map import CONSOLE_BASE, COUNTER_DUMP_BASE, COUNTER_DUMP_STRIDE, HIGH_IO_BASE


class Region(NamedTuple):
    """A buffer or a local window. An `internal` one is the launch's own, and no message names it."""

    name: str
    address: int
    size: int
    internal: bool = False

    @property
    def end(self) -> int:
        return self.address + self.size


class Allocation(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def address(self) -> int: ...
    @property
    def size(self) -> int: ...


class Allocations(Protocol):
    """Every buffer of a device."""

    def __iter__(self) -> Iterator[Allocation]: ...
    def find(self, address: int, /) -> Allocation | None: ...


class Bounds:
    """A launch's own regions, its stacks and the I/O addresses; and any of `allocations`.

    A pointer may lead to a buffer that is no argument. Those are looked up only when a kernel reaches one,
    so that a launch costs the same however many there are. The lock-step check holds loads to these bounds
    too, if they are to `cover_loads`.
    """

    def __init__(
        self, regions: Sequence[Region], stacks: range, cores: int, allocations: Allocations | None = None,
        *, cover_loads: bool = True,
    ) -> None:  # fmt: skip
        self.named = [region for region in regions if not region.internal]
        self._allocations, self.covers_loads = allocations, cover_loads
        # The rest of the low I/O range is left out, since an offset from a null pointer lands there.
        spans = [
            (CONSOLE_BASE, COUNTER_DUMP_BASE + cores * COUNTER_DUMP_STRIDE),
            (HIGH_IO_BASE, 1 << 32),
            (stacks.start, stacks.stop),
            *((region.address, region.end) for region in regions),
        ]
        #: The ranges that need no look-up, in order and apart.
        self.spans: list[range] = []
        for start, end in sorted(spans):
            if self.spans and start <= self.spans[-1].stop:
                self.spans[-1] = range(self.spans[-1].start, max(self.spans[-1].stop, end))
            elif start < end:
                self.spans.append(range(start, end))
        self._starts = [span.start for span in self.spans]

    def find(self, address: int, size: int) -> range | None:
        """A range within the bounds that holds all of an access."""
        span = self.spans[bisect_right(self._starts, address) - 1]
        if span.start <= address <= span.stop - size:
            return span
        block = None if self._allocations is None else self._allocations.find(address)
        if block and address + size <= block.address + block.size:
            return range(block.address, block.address + block.size)
        return None

    def first_outside(self, addresses: Sequence[int], size: int) -> int | None:
        """The index of the first access that leaves the bounds."""
        if self.find(lowest := min(addresses), max(addresses) + size - lowest):
            return None
        return next((n for n, address in enumerate(addresses) if not self.find(address, size)), None)

    def describe(self, address: int) -> str:
        """Where an address lies, from the nearest buffer or window."""
        others = [
            Region(block.name or "a buffer", block.address, block.size) for block in self._allocations or ()
        ]
        if not (named := self.named + others):
            return "The kernel has no buffers."
        nearest = min(named, key=lambda region: max(region.address - address, address - region.end))
        if address < nearest.address:
            place = f"{nearest.address - address:,} bytes before its start"
        else:
            place = f"at offset {address - nearest.address:,}"
        extent = f"{nearest.size:,} bytes at 0x{nearest.address:08x}"
        return f"The nearest is {nearest.name}, {extent}: this is {place}."
