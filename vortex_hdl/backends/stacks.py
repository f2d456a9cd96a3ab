"""Gives the host the addresses that programs see, although the hardware interleaves the stacks.

The stack region is a row of blocks, one for each core. A program sees a block as one stack after another.
In memory it holds word 0 of every stack, then word 1 of every stack, and so on.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..config import Config, Sizes
from .control import stack_size
from .interface import Launch

_WORD = 4


class StackLayout(NamedTuple):
    bottom: int
    top: int
    #: Stacks in a block, and bytes in a stack.
    stacks: int
    stride: int

    @classmethod
    def of(cls, config: Config, launch: Launch) -> "StackLayout":
        size = stack_size(config, launch) if config.stack_interleaving else 0
        return cls(launch.stack_top - size, launch.stack_top, Sizes(config).core_threads, launch.stack_stride)

    def physical(self, address: int) -> int:
        if not self.bottom <= address < self.top:
            return address
        offset = (address - self.bottom) % (self.stacks * self.stride)
        stack, within = divmod(offset, self.stride)
        return address - offset + (within // _WORD * self.stacks + stack) * _WORD + within % _WORD

    def logical(self, address: int) -> int:
        if not self.bottom <= address < self.top:
            return address
        offset = (address - self.bottom) % (self.stacks * self.stride)
        word, stack = divmod(offset // _WORD, self.stacks)
        return address - offset + stack * self.stride + word * _WORD + offset % _WORD

    def pieces(self, start: int, end: int) -> Iterator[tuple[int, int, bool]]:
        """Cuts a range into (start, end, interleaved), so that an interleaved piece lies in one block."""
        block = self.stacks * self.stride
        while start < end:
            inside = self.bottom <= start < self.top
            if inside:
                limit = start + block - (start - self.bottom) % block
            else:
                limit = self.bottom if start < self.bottom else end
            yield start, min(limit, end), inside
            start = limit


class LogicalMemory:
    """Reads and writes logical addresses, given the means to read and write physical ones."""

    def __init__(
        self, layout: StackLayout, read: Callable[[int, int], bytes], write: Callable[[int, bytes], None]
    ) -> None:
        self._layout, self._read, self._write = layout, read, write
        self._written: set[tuple[int, int]] = set()

    def read(self, address: int, size: int) -> bytes:
        return b"".join(
            self._read_block(start, end) if interleaved else self._read(start, end - start)
            for start, end, interleaved in self._layout.pieces(address, address + size)
        )

    def write(self, address: int, data: bytes) -> None:
        self.note_write(address, address + len(data))
        for start, end, interleaved in self._layout.pieces(address, address + len(data)):
            (self._write_block if interleaved else self._write)(start, data[start - address : end - address])

    def is_physical(self, start: int, end: int) -> bool:
        """Whether a range lies in memory as programs see it."""
        return end <= self._layout.bottom or self._layout.top <= start

    def note_write(self, start: int, end: int) -> None:
        self._written.add((start, end))

    def begin_run(self, layout: StackLayout) -> None:
        """Adopts a run's layout. What the host has written for that run keeps its logical addresses."""
        if layout != self._layout:
            moved = {
                (max(start, region.bottom), min(end, region.top))
                for start, end in self._written
                for region in (self._layout, layout)
            }
            contents = [(start, self.read(start, end - start)) for start, end in moved if start < end]
            self._layout = layout
            for start, data in contents:
                self.write(start, data)
        self._written.clear()

    def _read_block(self, start: int, end: int) -> bytes:
        base, span, columns = self._columns(start, end)
        words = memoryview(self._read(base, span)).cast("I")
        return b"".join(words[column].tobytes() for column in columns)[start % _WORD :][: end - start]

    def _write_block(self, start: int, data: bytes) -> None:
        base, span, columns = self._columns(start, start + len(data))
        words = memoryview(bytearray(self._read(base, span))).cast("I")
        logical = bytearray(b"".join(words[column].tobytes() for column in columns))
        logical[start % _WORD : start % _WORD + len(data)] = data
        remaining = memoryview(logical).cast("I")
        for column in columns:
            count = len(words[column])
            words[column], remaining = remaining[:count], remaining[count:]
        self._write(base, words.tobytes())

    def _columns(self, start: int, end: int) -> tuple[int, int, list[slice]]:
        """The physical address and size that cover a range, and the words within them of each stack."""
        layout = self._layout
        ends = []
        while start < end:
            limit = min(end, start + layout.stride - (start - layout.bottom) % layout.stride)
            ends.append((layout.physical(start) // _WORD, layout.physical(limit - 1) // _WORD + 1))
            start = limit
        low, high = min(first for first, _ in ends), max(last for _, last in ends)
        columns = [slice(first - low, last - low, layout.stacks) for first, last in ends]
        return low * _WORD, (high - low) * _WORD, columns
