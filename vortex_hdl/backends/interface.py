"""The one interface behind which the simulators and the reference model run programs."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import NamedTuple

from ..isa import memory_map
from ..isa.control import Cause, Wait
from .grid import Grid
from .program import Program
from .regions import Bounds
from .rows import Rows

#: Large ranges of memory move in pieces of this size.
CHUNK_BYTES = 1 << 20


@dataclass(frozen=True)
class Launch:
    """The values of the launch registers. `stack_size` None means a stack for every thread.

    A simulated GPU ends the run at the first store outside `bounds`, and memory does not take that store.
    """

    start_address: int = memory_map.STARTUP_ADDRESS
    argument: int = 0
    stack_top: int = memory_map.STACK_TOP
    stack_size: int | None = None
    stack_stride: int = memory_map.STACK_STRIDE
    stack_check: bool = False
    bounds: Bounds | None = None
    #: The range of an OpenCL launch, by which messages name its work-items.
    grid: Grid | None = None
    #: Gives each core so many warps for this run, as only the model can.
    warps: int | None = None


class ConsoleByte(NamedTuple):
    core: int
    warp: int
    lane: int
    value: int


class Progress(NamedTuple):
    """What a call of `advance` did. `cycles` counts from the start of the run."""

    finished: bool
    cycles: int
    console: list[ConsoleByte]


@dataclass(frozen=True)
class Stop:
    """Why a core stopped early, as the CAUSE registers give it."""

    cause: Cause
    core: int
    warp: int
    lane: int
    pc: int
    value: int
    global_pointer: int


class Stray(NamedTuple):
    """A lane's store outside the bounds of its launch."""

    core: int
    warp: int
    lane: int
    pc: int
    address: int
    size: int


@dataclass(frozen=True)
class WarpState:
    core: int
    warp: int
    wait: Wait
    pc: int
    mask: int
    barrier: int = 0
    barrier_count: int = 0


@dataclass(frozen=True)
class Outcome:
    """The state in which a run ended. `counters` are summed over the cores, by lower-case Counter name."""

    cycles: int
    counters: dict[str, int]
    #: The latched exit word, or None if the program wrote none.
    exit_word: int | None = None
    stops: list[Stop] = field(default_factory=list)
    deadlock: bool = False
    stray: Stray | None = None
    #: The warps that had not stopped.
    warps: list[WarpState] = field(default_factory=list)
    #: PCs of conditional branches on which lanes disagreed in explicit mode: at most one for each core.
    disagreements: list[int] = field(default_factory=list)
    #: What was printed after the last `advance`, while a run that had to be stopped drained.
    console: list[ConsoleByte] = field(default_factory=list)


class Backend(ABC):
    """A GPU and its memory. Addresses are logical ones, as programs see them."""

    #: What an allocator may hand out from USER_BASE. None is all of the address space that is free.
    heap_bytes: int | None = None
    #: Whether the run that was announced last is left to the model, and so takes no cycles.
    fast_forwards = False

    def reserve(self, address: int, size: int) -> None:  # noqa: B027
        """Says that a program will use a range. Only a board, which maps its RAM on demand, needs to know."""

    def forget(self, address: int, size: int) -> None:  # noqa: B027
        """Says that a range is a new buffer, whose contents mean nothing. The sanitizer needs to know."""

    def announce(self, name: str, program: Program | None) -> None:  # noqa: B027
        """Says what the next run is: a kernel or a program of that name."""

    @abstractmethod
    def read(self, address: int, size: int) -> bytes: ...

    @abstractmethod
    def write(self, address: int, data: bytes) -> None: ...

    def moves_rows(self, rows: Rows) -> bool:
        """Whether the next two are quicker for these rows than moving all from the first byte to the last."""
        return False

    def read_rows(self, rows: Rows) -> bytes:
        return b"".join([self.read(address, rows.width) for address in rows.addresses])

    def write_rows(self, rows: Rows, data: bytes) -> None:
        for index, address in enumerate(rows.addresses):
            self.write(address, data[index * rows.width : (index + 1) * rows.width])

    def clear(self, address: int, size: int) -> None:
        """Fills a range with zeros. What holds zeros already is left alone, so that memory stays sparse."""
        for start in range(address, address + size, CHUNK_BYTES):
            zeros = bytes(min(CHUNK_BYTES, address + size - start))
            if self.read(start, len(zeros)) != zeros:
                self.write(start, zeros)

    @abstractmethod
    def start(self, launch: Launch) -> None:
        """Resets the cores and begins a run. Memory is kept."""

    @abstractmethod
    def advance(self, cycles: int) -> Progress:
        """Runs until the GPU is idle, or for `cycles` cycles."""

    @abstractmethod
    def finish(self) -> Outcome:
        """Stops the run if it is still going, and says how it ended."""

    @abstractmethod
    def close(self) -> None: ...
