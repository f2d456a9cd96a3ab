"""What passes between the stages of the core. A PC is a word address, 30 bits wide.

The stages are F0, F1 and F2 (fetch and decode), I (issue), A (register addresses), R (operands), X (execute),
C (control, beside the register write) and U (update of a warp's PC and mask).
"""

from typing import Any

from amaranth import Cat, Value
from amaranth.lib import data, enum, wiring
from amaranth.lib.wiring import Out

from ..config import Config, Sizes, log2
from ..isa.control import Cause
from .lanes.ports import REGISTER

PC_BITS = 30
OPERATION_BITS = 5


class Unit(enum.Enum, shape=4):
    """Where an instruction executes. The first five write their result in the cycle after X."""

    ALU = 0
    MULTIPLY = 1
    EXCHANGE = 2
    CSR = 3
    CONTROL = 4
    FPU = 5
    FPU_TO_INTEGER = 6
    DIVIDE = 7
    FLOAT_DIVIDE = 8
    SQUARE_ROOT = 9
    MEMORY = 10
    ATOMIC = 11
    #: An instruction that only faults. Its operation is the Cause, and its immediate the value at fault.
    TRAP = 12


FIXED_INTEGER_UNITS = (Unit.ALU, Unit.MULTIPLY, Unit.EXCHANGE, Unit.CSR, Unit.CONTROL)


#: The part of an instruction that decides when it can issue. An unused register is x0.
NEEDS = data.StructLayout({
    "sources": data.ArrayLayout(REGISTER, 3),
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
            "a": Out(32).array(config.threads),
            "b": Out(32).array(config.threads),
            "c": Out(32).array(config.threads),
        })  # fmt: skip


def destination_of(instruction: Any) -> Value:
    """The Destination of an instruction in flight."""
    return Cat(instruction.mask, instruction.needs.target, instruction.warp)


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
