"""What passes between the stages of the core. A PC is a word address, 30 bits wide.

The stages are F0, F1 and F2 (fetch and decode), I (issue), A (register addresses), R (operands), X (execute),
C (control, beside the register write) and U (update of a warp's PC and mask).
"""

from typing import Any

from amaranth import Cat, Const, Value
from amaranth.lib import data, enum, wiring
from amaranth.lib.wiring import Out

from ..config import Config, Sizes, log2
from ..isa.control import Cause
from ..isa.registers import STACK_POINTER
from .lanes.ports import REGISTER, Destination
from .lib.bits import is_one_of
from .lib.items import Items
from .lib.records import record

PC_BITS = 30
OPERATION_BITS = 5


class Unit(enum.Enum, shape=4):
    """Where an instruction executes. The first six write their result in the cycle after X."""

    ALU = 0
    MULTIPLY = 1
    EXCHANGE = 2
    CSR = 3
    #: A conditional branch or `jal`, whose target is in the instruction.
    BRANCH = 4
    #: `jalr`, and the SIMT instructions.
    CONTROL = 5
    FPU = 6
    FPU_TO_INTEGER = 7
    DIVIDE = 8
    FLOAT_DIVIDE = 9
    SQUARE_ROOT = 10
    MEMORY = 11
    ATOMIC = 12
    #: An instruction that only faults. Its operation is the Cause, and its immediate the value at fault.
    TRAP = 13
    #: These two are the matrix unit, for a float register and for an integer one.
    MATRIX = 14
    DOT = 15


FIXED_INTEGER_UNITS = (Unit.ALU, Unit.MULTIPLY, Unit.EXCHANGE, Unit.CSR, Unit.BRANCH, Unit.CONTROL)
MEMORY_UNITS = (Unit.MEMORY, Unit.ATOMIC)
FLOAT_UNITS = (Unit.FPU, Unit.FPU_TO_INTEGER)
MATRIX_UNITS = (Unit.MATRIX, Unit.DOT)


def units_of(config: Config) -> list[Unit]:
    """Those that a core has, in order. The optional ones come last, so a Unit is also a place in the list."""
    return [unit for unit in Unit if Sizes(config).matrix_unit or unit not in MATRIX_UNITS]


#: The part of an instruction that decides when it can issue. An unused register is x0.
NEEDS = data.StructLayout({
    "sources": Items(REGISTER, 3),
    "target": REGISTER,
    "unit": Unit,
    # Its target stays in the scoreboard until the result is written.
    "marks": 1,
    # Its warp issues nothing more until the thread mask unit has dealt with it.
    "holds": 1,
    # It waits until all earlier instructions of its warp have written their results.
    "drains": 1,
    # The immediate is its second operand.
    "takes_immediate": 1,
})  # fmt: skip

#: The pipes that a core's slices share. Each takes one instruction a cycle.
PIPES = data.StructLayout({"memory": 1, "arithmetic": 1, "control": 1})


def is_stack_pointer(register: Any) -> Value:
    return Value.cast(register) == STACK_POINTER


def pipes_of(needs: Any) -> Any:
    """The PIPES that an instruction takes. Most of the ALU's take none, and a `jalr` takes two.

    Whatever writes `sp` takes the arithmetic pipe too, where the stack check sees it.
    """
    return record(
        PIPES,
        memory=is_one_of(needs.unit, *MEMORY_UNITS),
        arithmetic=~is_one_of(needs.unit, Unit.ALU, Unit.BRANCH, *MEMORY_UNITS)
        | is_stack_pointer(needs.target),
        control=needs.holds,
    )


#: The rest of an instruction.
DETAILS = data.StructLayout({
    "operation": OPERATION_BITS,
    "funct3": 3,
    # For a branch, `jal` and `auipc`, the PC is already added. For a CSR, its number and then `zimm`.
    "immediate": 32,
    "pc": PC_BITS,
    # Has a rounding mode; inverts its predicate; or writes its CSR.
    "variant": 1,
    # Fetch went on at the target.
    "predicted": 1,
    # Fetch stopped after it.
    "ends_fetch": 1,
    # Another path of the warp may be waiting at the next instruction.
    "meets": 1,
})  # fmt: skip
#: The low bits of DETAILS, which say what the lanes do.
CONTROL_BITS = DETAILS["immediate"].offset


class SliceWarps:
    """The warps of slice `index`: of two slices, the first has the even ones and the second the odd.

    Within the slice they are numbered from 0, as those of a core of the shape `config`.
    """

    def __init__(self, core: Config, index: int) -> None:
        self.core, self.index = core, index
        self._slices = Sizes(core).slices
        self._bits = log2(self._slices)
        self.config = core.replace(warps=core.warps // self._slices, issue_width=1)

    def includes(self, warp: Value) -> Value:
        return warp[: self._bits] == self.index

    def inner(self, warp: Value) -> Value:
        """The slice's number for one of the core's warps."""
        return warp[self._bits :]

    def outer(self, warp: Value) -> Value:
        """The core's number for one of the slice's warps."""
        return Cat(Const(self.index, self._bits), warp)

    def own(self, each: Any) -> Any:
        """Of a bit or an item for each of the core's warps, those of the slice's."""
        return each[self.index :: self._slices]


class InFlight(wiring.Signature):
    """An issued instruction, in one stage."""

    def __init__(self, config: Config) -> None:
        super().__init__({
            "valid": Out(1),
            "warp": Out(log2(config.warps)),
            "mask": Out(config.threads),
            "needs": Out(NEEDS),
            "details": Out(DETAILS),
        })  # fmt: skip


#: A word for each lane: the three operands, and the value that `amocas.w` compares with.
OPERANDS = ("a", "b", "c", "comparands")


class Reading(wiring.Signature):
    """Stage R: an instruction, the `pipes` that it takes, and late in the cycle each lane's operands."""

    def __init__(self, config: Config) -> None:
        super().__init__({
            **InFlight(config).members,
            "pipes": Out(PIPES),
            **dict.fromkeys(OPERANDS, Out(32).array(config.threads)),
        })  # fmt: skip


class Executing(wiring.Signature):
    """Stage X: an instruction with each lane's operands. `first` and `second` are the lowest active lane's.

    A floating-point instruction's `funct3` is by now its resolved rounding mode.
    """

    def __init__(self, config: Config) -> None:
        super().__init__({
            **InFlight(config).members,
            "leader": Out(log2(config.threads)),
            "first": Out(32),
            "second": Out(32),
            **dict.fromkeys(OPERANDS, Out(32).array(config.threads)),
        })  # fmt: skip


def destination_of(config: Config, instruction: Any) -> Any:
    """The Destination of an instruction in flight."""
    return record(
        Destination(config), mask=instruction.mask, register=instruction.needs.target, warp=instruction.warp
    )


class RegisterWrite(wiring.Signature):
    """A write to some lanes of a register. `last` is clear if its instruction has more lanes to bring."""

    def __init__(self, config: Config) -> None:
        super().__init__({
            "valid": Out(1),
            "warp": Out(log2(config.warps)),
            "register": Out(5),
            "mask": Out(config.threads),
            "last": Out(1),
            "data": Out(32).array(config.threads),
        })  # fmt: skip


class Flags(wiring.Signature):
    """Floating-point exceptions for a warp to accumulate; zero if there are none."""

    def __init__(self, config: Config) -> None:
        super().__init__({"warp": Out(log2(config.warps)), "raised": Out(5)})


class Action(enum.Enum, shape=3):
    RESUME = 0
    START = 1
    STOP = 2
    #: Carry out the warp's pending `tmc`, `bar` or `wspawn`.
    REQUEST = 3
    #: Wait for ever at a `sync` that dropped lanes cannot reach.
    STICK = 4


class Update(data.StructLayout):
    """How a held warp goes on. With `redirect`, what it has fetched is dropped, and it fetches from `pc`."""

    def __init__(self, config: Config) -> None:
        super().__init__({
            "pc": PC_BITS, "redirect": 1, "action": Action, "warp": log2(config.warps),
            "mask": config.threads,
        })  # fmt: skip


class RequestKind(enum.Enum, shape=2):
    THREAD_MASK = 0
    BARRIER = 1
    SPAWN = 2


class Request(data.StructLayout):
    """A `tmc` with its mask, a `bar` with its number and count, or a `wspawn` with its address and count."""

    def __init__(self, config: Config) -> None:
        super().__init__({
            "address": PC_BITS, "next_pc": PC_BITS, "kind": RequestKind, "count": 8, "is_global": 1,
            "number": log2(Sizes(config).barriers), "mask": config.threads,
        })  # fmt: skip


#: Why a core stops early, as the CAUSE registers give it.
FAULT = data.StructLayout({"value": 32, "pc": PC_BITS, "valid": 1, "cause": Cause, "warp": 6, "lane": 5})
