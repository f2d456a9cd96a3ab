"""The state of one warp."""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from ..isa.control import Cause, Wait
from ..isa.instructions import ControlOp
from ..isa.reconvergence import Mode
from ..isa.registers import STACK_POINTER
from .paths import Paths
from .trap import Trap

if TYPE_CHECKING:
    from .core import Core
    from .memory import Memory

#: Registers are numbered as one file, with the float registers from here.
FLOAT_BASE = 32
#: What registers hold before they are written. Not zero, so that a program that relies on them goes wrong.
UNDEFINED = 0xBAAD_F00D


@lru_cache(maxsize=4096)
def lanes_of(mask: int) -> tuple[int, ...]:
    return tuple(lane for lane in range(mask.bit_length()) if mask >> lane & 1)


@dataclass
class IpdomEntry:
    original_mask: int
    #: 0 once the entry is done.
    waiting_mask: int
    resume_pc: int


class Request(NamedTuple):
    """A `bar`, `wspawn` or `tmc` with its operands, which takes effect when the whole warp has synced."""

    operation: ControlOp
    first: int
    second: int
    pc: int


class Warp:
    """Instructions read and write registers as lists over the active lanes, which they must not alter."""

    def __init__(self, core: "Core", index: int) -> None:
        config = core.config
        self.core = core
        self.index = index
        self.global_index = core.index * config.warps + index
        self.threads = config.threads
        self.full_mask = (1 << config.threads) - 1
        self.registers = [[UNDEFINED if number else 0] * config.threads for number in range(64)]
        self.flags = 0
        self.rounding = 0

        self.wait = Wait.STOPPED
        #: While an instruction executes, this is already the address after it.
        self.pc = 0
        self.mask = 0
        self.lanes: tuple[int, ...] = ()
        self.whole = False
        self.mode = Mode(0)
        self.ipdom: list[IpdomEntry] = []
        self.paths = Paths()
        self.request: Request | None = None
        #: The instruction at which the warp waits, unless it is running or stopped.
        self.waiting_pc = 0
        #: The memory in which the warp last reserved a word.
        self.reserved_in: Memory | None = None
        self.queued = False

    def read(self, register: int) -> list[int]:
        values = self.registers[register]
        return values if self.whole else [values[lane] for lane in self.lanes]

    def read_lowest(self, register: int) -> int:
        """An operand of the whole warp, which the lowest active lane supplies."""
        return self.registers[register][self.lanes[0]]

    def write(self, register: int, values: list[int]) -> None:
        if register <= STACK_POINTER:
            if register == 0:
                return
            if register == STACK_POINTER:
                self._check_stack(values)
        if self.whole:
            self.registers[register] = values
        else:
            merged = self.registers[register] = self.registers[register].copy()
            for lane, value in zip(self.lanes, values, strict=True):
                merged[lane] = value

    def write_all(self, register: int, value: int) -> None:
        self.write(register, [value] * len(self.lanes))

    def set_mask(self, mask: int) -> None:
        if mask != self.mask:
            self.mask = mask
            self.lanes = lanes_of(mask)
            self.whole = mask == self.full_mask
            self.drop_reservation()

    def drop_reservation(self) -> None:
        if self.reserved_in is not None:
            self.reserved_in.reservations.pop(self, None)
            self.reserved_in = None

    @property
    def automatic(self) -> bool:
        return Mode.AUTOMATIC in self.mode

    def start(self, pc: int, mode: Mode) -> None:
        self.pc = pc
        self.set_mask(1)
        self.mode = mode
        self.ipdom.clear()
        self.paths = Paths()
        self.request = None
        self.core.wake(self)

    def _check_stack(self, pointers: list[int]) -> None:
        stacks = self.core.machine.checked_stacks
        if stacks is None:
            return
        for lane, pointer in zip(self.lanes, pointers, strict=True):
            top = stacks.top - (self.global_index * self.threads + lane) * stacks.stride
            if not top - stacks.stride <= pointer <= top:
                raise Trap(Cause.STACK_OVERRUN, pointer, lane)
