"""Writes the tables of `isa`, and the structures that Python shares with C++, as C++."""

import ctypes
from collections.abc import Iterable
from enum import Enum
from typing import Any

from ..isa import control, csrs, hints, instructions, matrix, memory_map, reconvergence, registers
from ..isa.instructions import BY_NAME, FIELDS, IMMEDIATES, INSTRUCTIONS, Instruction
from . import records

_CONSTANTS = {
    memory_map: "IO_BASE CONSOLE_BASE CONSOLE_SIZE CONSOLE_2020 EXIT_CODE_ADDRESS LOCAL_MEMORY_BASE "
    "USER_BASE HIGH_IO_BASE",
    reconvergence: "DEPTH_BITS BASE_DEPTH YIELD_INTERVAL LINK_REGISTERS",
    registers: "STACK_POINTER GLOBAL_POINTER",
    instructions: "SPLIT_INVERT_BIT PRED_INVERT_BIT",
    control: "LARGEST_BARRIER_COUNT",
    csrs: "MISA_VALUE READ_AS_ZERO READ_ONLY_BASE",
    matrix: "QUAD ROW_NEIGHBOUR COLUMN_NEIGHBOUR FRACTION_BITS",
    records: "PAGE_BYTES",
}
_ENUMS = (
    instructions.Rounding,
    csrs.Csr,
    control.Cause,
    control.Wait,
    reconvergence.Mode,
    hints.Note,
    hints.Storage,
)
_TYPES = {
    ctypes.c_bool: "bool", ctypes.c_uint8: "uint8_t", ctypes.c_int32: "int32_t", ctypes.c_uint32: "uint32_t",
    ctypes.c_uint64: "uint64_t",
}  # fmt: skip


def header(*parts: str) -> str:
    return "\n".join(["#pragma once", "#include <cstdint>", "#include <type_traits>", *parts, ""])


def model_tables() -> str:
    units = list(dict.fromkeys(type(row.operation) for row in INSTRUCTIONS))
    return header(
        *(
            constant(name, getattr(part, name))
            for part, names in _CONSTANTS.items()
            for name in names.split()
        ),
        *(
            constant(f"{kind}_HINT", BY_NAME[getattr(hints, kind)].match)
            for kind in ("ITEM", "VARIABLE", "NOTE")
        ),
        *map(enum, (*_ENUMS, *units)),
        f"enum class Unit : uint8_t {{ NONE, {', '.join(unit.__name__ for unit in units)} }};",
        *(f"constexpr Unit unit_of({unit.__name__}) {{ return Unit::{unit.__name__}; }}" for unit in units),
        "struct Field { unsigned low, width; };",
        *(f"constexpr Field {name.upper()}{_braces(place)};" for name, place in FIELDS.items()),
        "struct ImmediateFormat { struct { Field field; unsigned position; } pieces[4]; int signed_bits; };",
        " \\\n    ".join(["#define EACH_INSTRUCTION(ROW)", *map(_row, INSTRUCTIONS)]),
        *map(structure, records.RECORDS),
    )


def constant(name: str, value: int | Iterable[int]) -> str:
    if isinstance(value, int):
        return f"constexpr uint32_t {name} = {value:#x};"
    return f"constexpr uint32_t {name}[] = {_braces(sorted(value))};"


def enum(kind: type[Enum]) -> str:
    members = ", ".join(f"{name} = {member.value}" for name, member in kind.__members__.items())
    return f"enum class {kind.__name__} : uint32_t {{ {members} }};"


def structure(kind: type[ctypes.Structure]) -> str:
    members = " ".join(f"{_type(field[1])} {field[0]};" for field in kind._fields_)
    return f"struct {kind.__name__} {{ {members} }};"


def _type(kind: Any) -> str:
    if kind in _TYPES:
        return _TYPES[kind]
    if issubclass(kind, ctypes.Structure):
        return kind.__name__
    if issubclass(kind, ctypes.Array):
        return f"std::type_identity_t<{_type(kind._type_)}[{kind._length_}]>"
    if hasattr(kind, "_argtypes_"):
        return f"std::add_pointer_t<{_type(kind._restype_)}({', '.join(map(_type, kind._argtypes_))})>"
    return f"{_type(kind._type_)}*"


def _braces(items: Iterable[object]) -> str:
    return f"{{{', '.join(map(str, items))}}}"


def _row(row: Instruction) -> str:
    files = ["File::" + ("F" if row.has(f"f{at}") else "X" if row.has(f"x{at}") else "NONE") for at in "d123"]
    pieces, signed = next((layout for kind, layout in IMMEDIATES.items() if row.has(kind)), ((), False))
    bits = max(position + width for _, width, position in pieces) if signed else 0
    immediate = _braces([_braces(_braces([_braces(piece[:2]), piece[2]]) for piece in pieces), bits])
    return (
        f'ROW({type(row.operation).__name__}::{row.operation.name}, "{row.name}", {row.match:#x}, '
        f"{row.mask:#x}, {', '.join(files)}, {immediate}, {str(row.has('rm')).lower()})"
    )
