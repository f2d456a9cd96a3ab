"""Rows of memory, as a rectangular transfer has them."""

from collections.abc import Iterator
from typing import NamedTuple


class Rows(NamedTuple):
    """Spans of one size, at a distance that is at least that size."""

    address: int
    width: int
    height: int
    pitch: int

    @property
    def end(self) -> int:
        return self.address + (self.height - 1) * self.pitch + self.width

    @property
    def size(self) -> int:
        return self.width * self.height

    @property
    def addresses(self) -> range:
        return range(self.address, self.end, max(self.pitch, 1))

    def pick(self, memory: bytes, start: int) -> bytes:
        """Their bytes, one row after another, from those of memory from `start` on."""
        packed = bytearray(self.size)
        for inside, outside in self._slices(start):
            packed[outside] = memory[inside]
        return bytes(packed)

    def place(self, packed: bytes, memory: bytearray, start: int) -> None:
        for inside, outside in self._slices(start):
            memory[inside] = packed[outside]

    def _slices(self, start: int) -> Iterator[tuple[slice, slice]]:
        """Parts of memory and of the packed bytes that match: rows or columns, whichever are fewer."""
        first, width = self.address - start, self.width
        if self.height <= width:
            for row in range(self.height):
                at = first + row * self.pitch
                yield slice(at, at + width), slice(row * width, (row + 1) * width)
        else:
            for column in range(width):
                yield slice(first + column, self.end - start, self.pitch), slice(column, None, width)
