"""Tells the sanitizer of accesses that look like any other in machine code, and are not."""

from ...isa.hints import Note
from ..llvm import Builder, Module, Op, Value
from ..llvm.api import api
from . import emitting
from .variables import is_copy


def mark_accesses(module: Module) -> None:
    for function in module.definitions:
        for instruction in function.instructions:
            if manner := _manner(instruction):
                emitting.note(Builder(instruction), manner)
                emitting.note(Builder(instruction.next), Note.PLAIN)


def _manner(instruction: Value) -> Note | None:
    if instruction.op in (Op.LOAD, Op.STORE) and api.GetOrdering(instruction):
        return Note.ATOMIC
    return Note.COPYING if is_copy(instruction) or _stores_padding(instruction) else None


def _stores_padding(instruction: Value) -> bool:
    """A vector of three is stored as one of four."""
    value = instruction.operand(0) if instruction.op == Op.STORE else None
    return value is not None and value.op == Op.SHUFFLE and value.operand(0).type.count == 3
