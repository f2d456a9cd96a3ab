"""Keeps only those meetings of a warp in mma.h's functions that have an effect.

On NVIDIA's GPUs these functions wait for the whole warp, so a program may hand a tile from some threads to
others with no `__syncwarp`. Here a meeting is dear, and most of them order nothing.
"""

from collections.abc import Iterator

from .. import target
from ..graphs import closure
from ..llvm import Module, Op, Value, ValueKind
from ..lowering.local_memory import LOCAL_SPACE
from .names import BARRIER, MEET, NATIVE_MEET

_QUESTION = "__cuda_tile_meets"
#: Its second argument, as in mma.h.
_BEFORE_LOAD, _BEFORE_STORE, _AFTER_STORE, _BEFORE_PRODUCT = range(4)
_WHOLE_WARP = 0xFFFF_FFFF


def choose_meetings(module: Module) -> None:
    if not (asked := module.find(_QUESTION)):
        return
    askers = dict.fromkeys(call.block.function for call in asked.calls)
    questions = [each for function in askers for each in function.instructions if each.callee == asked]
    kept: set[Value] = set()
    # One meeting after a store can spare one before each load of a loop that follows.
    for question in sorted(questions, key=lambda each: each.operand(1).number != _AFTER_STORE):
        place, spaces = question.operand(1).number, _spaces(question.operand(0))
        neighbours = _unordered_with(question, kept, later=place == _AFTER_STORE)
        if place == _BEFORE_PRODUCT:
            # Threads that skip a stop for part of the warp would run ahead of the rest of their quad.
            needed = any(each.is_volatile or _name(each) == MEET for each in neighbours)
        else:
            needed = any(spaces & _touched(each, only_writes=place == _BEFORE_LOAD) for each in neighbours)
        if needed:
            kept.add(question)
    for question in questions:
        question.replace(Value.integer(question in kept, 1))
    module.optimise("function(simplifycfg)", target.FEATURES)


def _unordered_with(question: Value, kept: set[Value], *, later: bool) -> Iterator[Value]:
    """The instructions that can run before it, or `later`, with no meeting between."""
    flow = question.block.function.flow()
    own = question.block.instructions[:: 1 if later else -1]
    runs, seen = [(question.block, own[own.index(question) + 1 :])], set()
    for block, instructions in runs:
        for instruction in instructions:
            if instruction in kept or _is_meeting(instruction):
                break
            yield instruction
        else:
            for other in flow[block] if later else [each for each in flow if block in flow[each]]:
                if other not in seen:
                    seen.add(other)
                    runs.append((other, other.instructions[:: 1 if later else -1]))


def _name(instruction: Value) -> str | None:
    return instruction.callee.name if instruction.callee else None


def _is_meeting(instruction: Value) -> bool:
    name = _name(instruction)
    return name in (BARRIER, NATIVE_MEET) or (name == MEET and instruction.operand(0).number == _WHOLE_WARP)


def _touched(instruction: Value, *, only_writes: bool) -> set[str]:
    if instruction.op in (Op.STORE, Op.RMW, Op.CMPXCHG) or (instruction.op == Op.LOAD and not only_writes):
        return _spaces(instruction.address)
    if instruction.op != Op.CALL or instruction.assembly is not None:
        return set()
    if (callee := instruction.callee) is None or callee.is_defined:
        return {"shared", "global"}
    pointers = [each for each in instruction.arguments if each.type.space is not None]
    if callee.name == _QUESTION or callee.name.startswith("llvm.lifetime."):
        return set()
    # A copy writes through its first argument alone.
    return set().union(*map(_spaces, pointers[:1] if only_writes and callee.is_intrinsic else pointers))


def _spaces(pointer: Value) -> set[str]:
    """The memories that other threads see too, and that it may point into."""

    def sources(value: Value) -> list[Value]:
        if value.op in (Op.PHI, Op.SELECT):
            return value.operands[value.op == Op.SELECT :]
        return value.operands[:1] if value.op in (Op.GEP, Op.SPACE_CAST) else []

    found = set()
    for origin in closure([pointer], sources):
        if origin.type.space == LOCAL_SPACE:
            found.add("shared")
        elif origin.kind in (ValueKind.VARIABLE, ValueKind.ARGUMENT):
            found.add("global")
        elif origin.op != Op.ALLOCA and not sources(origin):
            found |= {"shared", "global"}
    return found
