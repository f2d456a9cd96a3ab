"""A program as the loaders give it: bytes to place in memory, and where to start."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from ..errors import InputError
from ..isa.memory_map import IO_BASE, STACK_CHECK_MARK

ADDRESS_SPACE = 1 << 32
#: The most memory that one program may fill, zeros included.
LARGEST_PROGRAM = 1 << 30


class Segment(NamedTuple):
    """`data` at `address`, followed by zeros up to `size` bytes."""

    address: int
    data: bytes
    size: int

    @property
    def end(self) -> int:
        return self.address + self.size


class Location(NamedTuple):
    """Where an instruction came from, as far as the program says."""

    function: str | None = None
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        function = [f"in {self.function}"] if self.function else []
        line = [f"at {self.file}:{self.line}"] if self.file else []
        return " ".join(function + line)


@dataclass(frozen=True)
class Program:
    """Construction checks that the segments fit in memory, apart, and that one holds the entry point."""

    name: str
    entry: int
    segments: tuple[Segment, ...] = field(repr=False)

    def __post_init__(self) -> None:
        if problem := self._problem():
            raise InputError(f"{self.name}: {problem}")

    @property
    def stack_check(self) -> bool:
        """Whether the program's first word says that a thread that leaves its own stack is at fault."""
        mark = STACK_CHECK_MARK.to_bytes(4, "little")
        return any(
            data.startswith(mark, self.entry - at) for at, data, _ in self.segments if at <= self.entry
        )

    @property
    def symbols(self) -> Mapping[str, int]:
        """The address of each symbol."""
        return {}

    @property
    def elf_file(self) -> bytes | None:
        """For a debugger."""
        return None

    def locate(self, pc: int) -> Location:
        return Location()

    def is_users(self, file: str) -> bool:
        """Whether a file that `locate` has named is the program's own, and no part of the firmware."""
        return False

    def source_text(self, file: str) -> str | None:
        """The text of a file that `locate` has named, if it can be found."""
        return None

    def _problem(self) -> str | None:
        if not self.segments:
            return "it holds nothing to load"
        for segment in self.segments:
            if segment.end > ADDRESS_SPACE:
                return f"{segment.size:,} bytes at 0x{segment.address:08x} run past the end of memory"
        if (total := sum(segment.size for segment in self.segments)) > LARGEST_PROGRAM:
            return f"its segments fill {total:,} bytes, and the limit is {LARGEST_PROGRAM:,}"
        for first, second in pairwise(sorted(self.segments)):
            if second.address < first.end:
                return f"the segments at 0x{first.address:08x} and 0x{second.address:08x} overlap"
        if self.entry % 4 or self.entry < IO_BASE:
            return f"the entry point 0x{self.entry:08x} must be a multiple of 4, and at least {IO_BASE:#x}"
        if not any(address <= self.entry < address + len(data) for address, data, _ in self.segments):
            return f"there is no code at the entry point 0x{self.entry:08x}"
        return None
