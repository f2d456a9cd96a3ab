"""Turns an instruction word into a function that executes it on a warp. Each word is decoded once."""

from collections.abc import Callable
from enum import Enum
from functools import lru_cache
from itertools import repeat

from ..isa.control import Cause
from ..isa.instructions import (
    IMMEDIATES,
    PRED_INVERT_BIT,
    SPLIT_INVERT_BIT,
    AtomicOp,
    ControlOp,
    CsrOp,
    ExchangeOp,
    Instruction,
    MemoryOp,
    Rounding,
    field_of,
    immediate_of,
    lookup,
)
from ..isa.reconvergence import LINK_REGISTERS
from . import csrs, floating, flow, integer
from .exchange import ballot, shuffle_source, vote
from .integer import WORD
from .trap import Trap
from .warp import FLOAT_BASE, Request, Warp

Action = Callable[[Warp], None]


class Operands:
    """The fields of a word. A register that the instruction lacks is x0."""

    def __init__(self, row: Instruction, word: int) -> None:
        def register(suffix: str, field: str) -> int:
            if row.has("f" + suffix):
                return FLOAT_BASE + field_of(word, field)
            return field_of(word, field) if row.has("x" + suffix) else 0

        self.row = row
        self.word = word
        self.target = register("d", "rd")
        self.first = register("1", "rs1")
        self.second = register("2", "rs2")
        self.third = register("3", "rs3")
        immediates = [immediate_of(word, kind) & WORD for kind in IMMEDIATES if row.has(kind)]
        self.immediate = immediates[0] if immediates else 0


@lru_cache(maxsize=1 << 16)
def decode(word: int) -> tuple[Action, bool]:
    """The word's action, and whether the action itself chooses the warp's next path."""
    row = lookup(word)
    if row is None:
        return _trap(Cause.ILLEGAL_INSTRUCTION, word), False
    operands = Operands(row, word)
    if row.operation in integer.OPERATIONS:
        return _integer(operands), False
    if row.operation in floating.OPERATIONS:
        return _floating(operands), False
    if row.operation in _SPLITS_AND_JOINS:
        return _SPLITS_AND_JOINS[row.operation](operands), False
    if isinstance(row.operation, ControlOp):
        return _control(operands), True
    return _OTHER_UNITS[type(row.operation)](operands), False


def _trap(cause: Cause, value: int = 0) -> Action:
    def action(warp: Warp) -> None:
        raise Trap(cause, value)

    return action


def _integer(operands: Operands) -> Action:
    target, first, second, immediate = operands.target, operands.first, operands.second, operands.immediate
    operation = integer.OPERATIONS[operands.row.operation]
    if operands.row.name == "auipc":
        return lambda warp: warp.write_all(target, warp.pc - 4 + immediate & WORD)
    if operands.row.has("x2"):
        return lambda warp: warp.write(target, list(map(operation, warp.read(first), warp.read(second))))
    return lambda warp: warp.write(target, list(map(operation, warp.read(first), repeat(immediate))))


def _floating(operands: Operands) -> Action:
    row = operands.row
    operation = floating.OPERATIONS[row.operation]
    sources = (operands.first, operands.second, operands.third)[: 1 + row.has("f2") + row.has("f3")]
    static = field_of(operands.word, "funct3") if row.has("rm") else 0
    dynamic = static == Rounding.DYNAMIC.value
    last_legal = Rounding.NEAREST_AWAY.value

    def action(warp: Warp) -> None:
        rounding = warp.rounding if dynamic else static
        if rounding > last_legal:
            raise Trap(Cause.ILLEGAL_ROUNDING_MODE, rounding)
        results, flags = floating.compute(operation, rounding, [warp.read(source) for source in sources])
        warp.flags |= flags
        warp.write(operands.target, results)

    return action


def access_size(word: int) -> int:
    """The bytes that a load, store or atomic moves in each lane."""
    return 1 << (field_of(word, "funct3") & 3)


def _memory(operands: Operands) -> Action:
    target, first, second, offset = operands.target, operands.first, operands.second, operands.immediate
    size = access_size(operands.word)
    sign = {"lb": 0x80, "lh": 0x8000}.get(operands.row.name)

    def load(warp: Warp) -> None:
        values = warp.core.load_store.load(warp, [base + offset & WORD for base in warp.read(first)], size)
        warp.write(target, [(value ^ sign) - sign & WORD for value in values] if sign else values)

    def store(warp: Warp) -> None:
        addresses = [base + offset & WORD for base in warp.read(first)]
        warp.core.load_store.store(warp, addresses, size, warp.read(second))

    if operands.row.operation is MemoryOp.FENCE:
        return lambda warp: None  # every store is visible at once
    return load if operands.row.operation is MemoryOp.LOAD else store


def _atomic(operands: Operands) -> Action:
    def action(warp: Warp) -> None:
        inputs = map(warp.read, (operands.first, operands.second, operands.target))
        warp.write(operands.target, warp.core.load_store.atomic(warp, operands.row.operation, *inputs))

    return action


def _csr(operands: Operands) -> Action:
    number = field_of(operands.word, "funct12")
    if number not in csrs.READERS:
        return _trap(Cause.ILLEGAL_CSR, number)
    reader, operation = csrs.READERS[number], operands.row.operation
    writes = operation is CsrOp.WRITE or field_of(operands.word, "rs1") != 0

    def action(warp: Warp) -> None:
        old = [reader(warp, lane) for lane in warp.lanes]
        value = warp.read_lowest(operands.first) | operands.immediate
        warp.write(operands.target, old)
        if operation is not CsrOp.WRITE:
            value = old[0] | value if operation is CsrOp.SET else old[0] & ~value
        if writes:
            csrs.write(warp, number, value)

    return action


def _exchange(operands: Operands) -> Action:
    operation = operands.row.operation

    def votes(warp: Warp) -> None:
        warp.write_all(operands.target, vote(operation, _true_lanes(warp, operands.first), warp.mask))

    def shuffles(warp: Warp) -> None:
        values, results = warp.registers[operands.first], []
        for lane, control in zip(warp.lanes, warp.read(operands.second), strict=True):
            source = shuffle_source(operation, lane, control, warp.threads)
            results.append(values[source if warp.mask >> source & 1 else lane])
        warp.write(operands.target, results)

    return shuffles if operands.row.has("x2") else votes


def _true_lanes(warp: Warp, register: int, invert: int = 0) -> int:
    return ballot(warp.lanes, warp.read(register)) ^ (warp.mask if invert else 0)


def _split(operands: Operands) -> Action:
    def action(warp: Warp) -> None:
        true = _true_lanes(warp, operands.first, operands.word >> SPLIT_INVERT_BIT & 1)
        false = warp.mask & ~true
        warp.write_all(operands.target, len(warp.ipdom))
        if true and false and not warp.automatic:
            flow.push(warp, true if true.bit_count() >= false.bit_count() else false)

    return action


def _split_2020(operands: Operands) -> Action:
    def action(warp: Warp) -> None:
        if not warp.automatic:
            flow.push(warp, _true_lanes(warp, operands.first) or warp.mask)

    return action


def _join(operands: Operands) -> Action:
    has_token = operands.row.has("x1")

    def action(warp: Warp) -> None:
        token = warp.read_lowest(operands.first) % (2 * warp.core.sizes.ipdom_depth)
        if not warp.automatic and not (has_token and token == len(warp.ipdom)):
            flow.step_top_entry(warp)

    return action


def _branch(operands: Operands) -> Action:
    first, second, offset = operands.first, operands.second, operands.immediate
    condition = integer.CONDITIONS[operands.row.name]

    def action(warp: Warp) -> None:
        taken = list(map(condition, warp.read(first), warp.read(second)))
        takers = warp.mask if all(taken) else ballot(warp.lanes, taken) if any(taken) else 0
        flow.branch(warp, warp.pc - 4 + offset & WORD, takers)

    return action


def _jump(operands: Operands) -> Action:
    link, base, offset = operands.target, operands.first, operands.immediate
    depth_change = 1 if link in LINK_REGISTERS else -1 if link == 0 and base in LINK_REGISTERS else 0

    def through_register(warp: Warp) -> None:
        target = warp.read_lowest(base) + offset & WORD - 1
        flow.jump(warp, target, flow.jump_takers(warp, base), link, depth_change)

    if operands.row.operation is ControlOp.JALR:
        return through_register
    if link == 0:
        return lambda warp: flow.branch(warp, warp.pc - 4 + offset & WORD, warp.mask)
    return lambda warp: flow.jump(warp, warp.pc - 4 + offset & WORD, warp.mask, link, depth_change)


def _control(operands: Operands) -> Action:
    first, second, operation = operands.first, operands.second, ControlOp(operands.row.operation)
    match operation:
        case ControlOp.BRANCH:
            return _branch(operands)
        case ControlOp.JAL | ControlOp.JALR:
            return _jump(operands)
        case ControlOp.ECALL | ControlOp.EBREAK:
            return _trap(Cause[operation.name])
        case ControlOp.SYNC:
            return flow.sync
        case ControlOp.YIELD:
            return flow.give_way
        case ControlOp.TMC:
            return lambda warp: flow.set_thread_mask(warp, warp.read_lowest(first) & warp.full_mask)
        case ControlOp.TMC_COUNT:
            return lambda warp: flow.set_thread_mask(
                warp, (1 << min(warp.read_lowest(first), warp.threads)) - 1
            )
        case ControlOp.PRED:
            invert = operands.word >> PRED_INVERT_BIT & 1
            return lambda warp: flow.predicate(
                warp, _true_lanes(warp, first, invert), warp.read_lowest(second)
            )
        case ControlOp.BARRIER | ControlOp.WSPAWN:
            return lambda warp: flow.sync(
                warp, Request(operation, warp.read_lowest(first), warp.read_lowest(second), warp.pc - 4)
            )
    raise AssertionError(f"The model lacks {operands.row.name}")


_SPLITS_AND_JOINS: dict[Enum, Callable[[Operands], Action]] = {
    ControlOp.SPLIT: _split,
    ControlOp.SPLIT_ALWAYS: _split_2020,
    ControlOp.JOIN: _join,
    ControlOp.JOIN_ALWAYS: _join,
}
_OTHER_UNITS: dict[type, Callable[[Operands], Action]] = {
    MemoryOp: _memory,
    AtomicOp: _atomic,
    CsrOp: _csr,
    ExchangeOp: _exchange,
}
