"""The sizes and alignments of IR types, which are the same on 32-bit SPIR and RISC-V."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from .binary import BuildError
from .ir import NAME, split_list

POINTER_BYTES = 4

_FLOAT_BYTES = {"half": 2, "float": 4, "double": 8}
_SIMPLE = re.compile(rf"ptr(?: addrspace\(\d+\))?|%{NAME}|target\([^)]*\)|\w+")


class Layout(NamedTuple):
    size: int
    alignment: int


def align(value: int, alignment: int) -> int:
    return -(-value // alignment) * alignment


def leading_type(text: str) -> str:
    """The type with which a parameter, an operand or a variable's definition begins."""
    if simple := _SIMPLE.match(text):
        return simple[0]
    return text[: len(text) - len(split_list(text[1:])[1])]


def vector_shape(type_: str) -> tuple[int, str]:
    """The count and type of a vector's elements. A scalar is its own single element."""
    vector = re.fullmatch(r"<(\d+) x (.*)>", type_)
    return (int(vector[1]), vector[2]) if vector else (1, type_)


def layout_of(type_: str, named: Mapping[str, str]) -> Layout:
    if type_.startswith("%"):
        return layout_of(named[type_[1:]], named)
    if type_.startswith(("{", "<{")):
        return _structure(type_, named)
    if sequence := re.fullmatch(r"[\[<](\d+) x (.*)[\]>]", type_):
        element = layout_of(sequence[2], named)
        size = int(sequence[1]) * element.size
        return Layout(size, element.alignment) if type_[0] == "[" else _natural(size)
    if type_.startswith("ptr"):
        return _natural(POINTER_BYTES)
    if integer := re.fullmatch(r"i(\d+)", type_):
        return _natural(align(int(integer[1]), 8) // 8)
    if type_ in _FLOAT_BYTES:
        return _natural(_FLOAT_BYTES[type_])
    raise BuildError(f"error: this device does not support the type {type_}\n")


def _natural(size: int) -> Layout:
    size = 1 << (size - 1).bit_length()
    return Layout(size, size)


def _structure(type_: str, named: Mapping[str, str]) -> Layout:
    size, alignment = 0, 1
    for member in split_list(type_.partition("{")[2])[0]:
        layout = layout_of(member, named)
        step = 1 if type_.startswith("<") else layout.alignment
        size, alignment = align(size, step) + layout.size, max(alignment, step)
    return Layout(align(size, alignment), alignment)
