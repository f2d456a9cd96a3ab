"""Records as values, made by the names of their fields."""

from enum import Enum
from typing import Any

from amaranth import Cat, Const, Value
from amaranth.lib import data


def record(layout: data.StructLayout, **fields: Any) -> Any:
    """A value of `layout`. Every field must be named, and each is cut or padded to its width."""
    if fields.keys() != layout.members.keys():
        raise TypeError(f"The record has the fields {', '.join(layout.members)}, not {', '.join(fields)}")
    parts = []
    for name, field in layout:
        given = fields[str(name)]
        value = Value.cast(given.value if isinstance(given, Enum) else given)
        parts.append(Cat(value, Const(0, max(field.width - len(value), 0)))[: field.width])
    return layout(Cat(parts))
