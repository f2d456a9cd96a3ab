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
        #: By address.
        self._blocks = SortedDict()
        #: The size and address of the room between each two neighbours there: with margins, and without.
        self._holes = {margins: SortedList(self._hole(None, None, margins)) for margins in (True, False)}

    def __iter__(self) -> Iterator[Block]:
        return iter(self._blocks.values())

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
        before, after = self._neighbours(address)
        for block in before, after:
            if block and block.address < address + size and address < block.end:
                raise InputError(f"{size:,} bytes at 0x{address:08x} overlap those at 0x{block.address:08x}")
        self._backend.reserve(address, size)
        self._backend.forget(address, size)
        self._blocks[address] = block = Block(address, size, name)
        self._replace_holes([before, after], [before, block, after])
        self.used += size

    def free(self, address: int) -> None:
        block = self.find(address)
        if block is None or block.address != address:
            raise InputError(f"No block of memory starts at 0x{address:08x}")
        del self._blocks[address]
        before, after = self._neighbours(address)
        self._replace_holes([before, block, after], [before, after])
        self.used -= block.size

    def find(self, address: int) -> Block | None:
        """The block that holds an address."""
        block = self._neighbours(address)[0]
        return block if block and address < block.end else None

    def _neighbours(self, address: int) -> tuple[Block | None, Block | None]:
        """The last block that starts at or below an address, and the one after it."""
        below = next(self._blocks.irange(maximum=address, reverse=True), None)
        above = next(self._blocks.irange(address + 1), None)
        return self._blocks.get(below), self._blocks.get(above)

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

    def _replace_holes(self, old: list[Block | None], new: list[Block | None]) -> None:
        """Takes a row of neighbours as it was, and as it is."""
        for margins, holes in self._holes.items():
            for pair in pairwise(old):
                for hole in self._hole(*pair, margins):
                    holes.remove(hole)
            for pair in pairwise(new):
                holes.update(self._hole(*pair, margins))
