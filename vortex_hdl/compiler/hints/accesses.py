"""Tells the sanitizer of accesses that look like any other in machine code, and are not."""

from collections.abc import Callable

from ...isa.hints import Note
from ..llvm import Builder, Module, Op, Value
from ..llvm.api import api
from . import emitting
from .variables import is_copy


def mark_copies(module: Module) -> None:
    """Before the optimiser turns them into loads and stores."""
    _enclose(module, Note.COPYING, lambda instruction: is_copy(instruction) or _stores_padding(instruction))


def mark_atomics(module: Module) -> None:
    """Once the built-ins are inlined. What the hardware lacks becomes a loop or a call, with plain accesses.

    The load that gives a compare-and-swap its first guess counts as atomic, since the swap checks it.
    """
    swapped = {
        _uncast(each.address)
        for function in module.definitions for each in function.instructions if each.op == Op.CMPXCHG
    }  # fmt: skip

    def is_atomic(instruction: Value) -> bool:
        if instruction.op in (Op.LOAD, Op.STORE):
            guesses = instruction.op == Op.LOAD and _uncast(instruction.address) in swapped
            return guesses or bool(api.GetOrdering(instruction))
        callee = instruction.callee
        return instruction.op in (Op.RMW, Op.CMPXCHG) or bool(callee and callee.name.startswith("__atomic_"))

    _enclose(module, Note.ATOMIC, is_atomic)


def _enclose(module: Module, manner: Note, chosen: Callable[[Value], bool]) -> None:
    for function in module.definitions:
        for instruction in filter(chosen, function.instructions):
            emitting.note(Builder(instruction), manner)
            emitting.note(Builder(instruction.next), Note.PLAIN)


def _uncast(address: Value) -> Value:
    return _uncast(address.operand(0)) if address.op == Op.SPACE_CAST else address


def _stores_padding(instruction: Value) -> bool:
    """A vector of three is stored as one of four."""
    value = instruction.operand(0) if instruction.op == Op.STORE else None
    return value is not None and value.op == Op.SHUFFLE and value.operand(0).type.count == 3
