"""Puts one hint into a function. To the optimiser each may read and write any memory, so none moves."""

from ...isa import hints
from ...isa.hints import Note
from ..llvm import Builder, Value

ITEM_TEXT = f"{hints.ITEM} zero, $0, $1"


def note_text(kind: Note, operand: str = "zero") -> str:
    return f"{hints.NOTE} zero, {operand}, {kind.value}"


def note(builder: Builder, kind: Note, value: Value | None = None) -> None:
    operands = [] if value is None else [value]
    text = note_text(kind, "$0") if operands else note_text(kind)
    builder.assembly(text, "r," * len(operands) + "~{memory}", *operands)


def item(builder: Builder, group: Value, index: Value) -> None:
    builder.assembly(ITEM_TEXT, "r,r,~{memory}", group, index)


def argument(builder: Builder, pointer: Value) -> Value:
    """Returns the same pointer, of which the optimiser now knows nothing."""
    text = note_text(Note.ARGUMENT, "$0")
    return builder.assembly(text, "=r,0,~{memory}", pointer, result=pointer.type)


def variable(builder: Builder, pointer: Value, record: Value) -> Value:
    """Likewise. So an uninitialised or stray access stays as it was written, and is not optimised away."""
    return builder.assembly(
        f"{hints.VARIABLE} zero, $0, $2", "=r,0,r,~{memory}", pointer, record, result=pointer.type
    )
