"""The allocator of device memory."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from sortedcontainers import SortedDict, SortedList

from ...backends.interface import Backend
from ...config import align
from ...errors import InputError
from ...isa.memory_map import IO_BASE, LOCAL_MEMORY_BASE, STARTUP_ADDRESS, USER_BASE
from .limits import BUFFER_ALIGNMENT

#: A margin is a multiple of this, so it moves no buffer to another set of a cache.
_MARGIN_UNIT = 1 << 20
#: Blocks that end above this have no margin, which leaves the rest of memory in one piece.
_MARGINS_END = 512 << 20


class Block(NamedTuple):
    address: int
    size: int
    name: str

    @property
    def end(self) -> int:
        return self.address + self.size


class _Avoided(Block):
    """A range that belongs to nobody, but holds data."""


class Heap:
    """Best fit, upward from USER_BASE. An operation takes time logarithmic in the number of blocks.

    Where addresses are plentiful a gap follows each block, so that a small overrun lands in no other one.
    While there is room, so does a margin at least as large as the block, for overruns that go further.
    """

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._gap = BUFFER_ALIGNMENT if backend.heap_bytes is None else 0
        self.capacity = min(backend.heap_bytes or STARTUP_ADDRESS, STARTUP_ADDRESS - USER_BASE)
        self.used = 0
        #: Blocks and avoided ranges by address. None overlaps another.
        self._taken = SortedDict()
        #: The size and address of the room between each two neighbours there: with margins, and without.
        self._holes = {margins: SortedList(self._hole(None, None, margins)) for margins in (True, False)}

    def __iter__(self) -> Iterator[Block]:
        return (block for block in self._taken.values() if not isinstance(block, _Avoided))

    def allocate(self, size: int, name: str = "") -> int:
        """The address of `size` bytes, which hold whatever they held before."""
        for margins, holes in self._holes.items():
            for _, address in holes.irange((size + margins * self._margin(size), 0)):
                self.reserve(address, size, name)
                return address
        raise InputError(
            f"The device has no room for {size:,} bytes{f' for {name}' if name else ''}: "
            f"{self.used:,} of its {self.capacity:,} are in use"
        )

    def reserve(self, address: int, size: int, name: str = "") -> None:
        """Claims a given range, which may lie beyond those that `allocate` hands out."""
        if size < 1:
            raise InputError(f"A block of memory needs at least one byte, not {size}")
        if not IO_BASE <= address <= LOCAL_MEMORY_BASE - size:
            raise InputError(f"{size:,} bytes at 0x{address:08x} lie outside the device's global memory")
        in_the_way = self._overlapping(address, address + size)
        for block in in_the_way:
            if not isinstance(block, _Avoided):
                raise InputError(f"{size:,} bytes at 0x{address:08x} overlap those at 0x{block.address:08x}")
        self._backend.reserve(address, size)
        for avoided in in_the_way:
            self._remove(avoided)
        self._insert(Block(address, size, name))
        self.used += size
        for avoided in in_the_way:
            self.avoid(avoided.address, avoided.size)

    def avoid(self, address: int, size: int) -> None:
        """Keeps `allocate` away from the bytes of a range that are in no block now."""
        end = address + size
        for block in [*self._overlapping(address, end), Block(end, 0, "")]:
            if address < block.address:
                before = self._neighbours(address)[0]
                if isinstance(before, _Avoided) and before.end == address:
                    self._remove(before)
                    address = before.address
                self._insert(_Avoided(address, block.address - address, ""))
            address = block.end

    def free(self, address: int) -> None:
        block = self.find(address)
        if block is None or block.address != address:
            raise InputError(f"No block of memory starts at 0x{address:08x}")
        self._remove(block)
        self.used -= block.size

    def find(self, address: int) -> Block | None:
        """The block that holds an address."""
        block = self._neighbours(address)[0]
        return block if block and address < block.end and not isinstance(block, _Avoided) else None

    def _neighbours(self, address: int) -> tuple[Block | None, Block | None]:
        """The last range that starts at or below an address, and the one after it."""
        below = next(self._taken.irange(maximum=address, reverse=True), None)
        above = next(self._taken.irange(address + 1), None)
        return self._taken.get(below), self._taken.get(above)

    def _overlapping(self, start: int, end: int) -> list[Block]:
        first = self._neighbours(start)[0]
        later = [self._taken[address] for address in self._taken.irange(start + 1, end - 1)]
        return [first, *later] if first and first.end > start else later

    def _margin(self, size: int) -> int:
        return align(size, _MARGIN_UNIT) if self._gap else 0

    def _hole(self, before: Block | None, after: Block | None, margins: bool) -> list[tuple[int, int]]:
        """The entry of `_holes` for two neighbours, if there is room between them."""
        start, end = USER_BASE, USER_BASE + self.capacity
        if before:
            margin = self._margin(before.size) if margins and start < before.end <= _MARGINS_END else 0
            start = max(start, align(before.end + self._gap, BUFFER_ALIGNMENT) + margin)
        if after and after.address < end:
            end = after.address - self._gap
        return [(end - start, start)] if start < end else []

    def _insert(self, block: Block) -> None:
        before, after = self._neighbours(block.address)
        self._taken[block.address] = block
        self._replace_holes([before, after], [before, block, after])

    def _remove(self, block: Block) -> None:
        del self._taken[block.address]
        before, after = self._neighbours(block.address)
        self._replace_holes([before, block, after], [before, after])

    def _replace_holes(self, old: list[Block | None], new: list[Block | None]) -> None:
        """Takes a row of neighbours as it was, and as it is."""
        for margins, holes in self._holes.items():
            for pair in pairwise(old):
                for hole in self._hole(*pair, margins):
                    holes.remove(hole)
            for pair in pairwise(new):
                holes.update(self._hole(*pair, margins))
