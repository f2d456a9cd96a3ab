"""Programs as trees of instructions, and their encoding. No compiler runs."""

import re
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from vortex_hdl.isa.instructions import BY_NAME, FIELDS, IMMEDIATES

_FIELD_OF_KIND = {"csr": "funct12", "rm": "funct3"} | {
    file + suffix: "rd" if suffix == "d" else f"rs{suffix}" for file in "xf" for suffix in "d123"
}


class Label:
    """A place in the code. As an operand: the distance of a branch, or a half of `lui` and `addi`."""


class Op(NamedTuple):
    """The operands are in assembly order, with an address as two: the offset, then the base."""

    name: str
    operands: tuple


@dataclass(eq=False)
class Node:
    """A piece that can be left out of a valid program. Its parts are Ops, raw words, Labels and bodies.

    A body is a list of Nodes. With `transparent`, the bodies' nodes are valid in this node's place.
    """

    parts: list
    transparent: bool = True

    @property
    def bodies(self):
        return [part for part in self.parts if isinstance(part, list)]


def op(name, *operands):
    return Op(name, operands)


def read_csr(register, number):
    return op("csrrs", register, number, 0)


def jump(label):
    return op("jal", 0, label)


def repeat(counter, label):
    return [op("addi", counter, counter, -1), op("blt", 0, counter, label)]


def load_constant(register, value):
    """`value` is a word or a Label."""
    if isinstance(value, Label):
        return [op("lui", register, value), op("addi", register, register, value)]
    upper = value + 0x800 & 0xFFFF_F000
    if not upper:
        return [op("addi", register, 0, value)]
    return [op("lui", register, upper)] + [op("addi", register, register, value)] * bool(value & 0xFFF)


@cache
def operand_kinds(name):
    return re.findall(r"\w+", " ".join(BY_NAME[name].operands))


def encode(name, *values):
    word = BY_NAME[name].match
    for kind, value in zip(operand_kinds(name), values, strict=True):
        if kind in IMMEDIATES:
            for low, width, position in IMMEDIATES[kind][0]:
                word |= (value >> position & (1 << width) - 1) << low
        else:
            word |= value << FIELDS[_FIELD_OF_KIND[kind]][0]
    return word


def flatten(parts):
    for part in parts:
        if isinstance(part, Node):
            yield from flatten(part.parts)
        elif isinstance(part, list):
            yield from flatten(part)
        else:
            yield part


def assemble(node, origin):
    """The words. Raises LookupError for a label that is missing or out of a branch's reach."""
    labels, items = {}, []
    for item in flatten([node]):
        if isinstance(item, Label):
            labels[item] = origin + 4 * len(items)
        else:
            items.append(item)

    def resolve(kind, value, pc):
        if not isinstance(value, Label):
            return value
        address = labels[value]
        if kind == "b" and not -4096 <= address - pc < 4096:
            raise LookupError("A branch cannot reach its label")
        return {"u": address + 0x800, "i": address}.get(kind, address - pc)

    def word_of(item, pc):
        if isinstance(item, int):
            return item
        pairs = zip(operand_kinds(item.name), item.operands, strict=True)
        return encode(item.name, *(resolve(kind, value, pc) for kind, value in pairs))

    return [word_of(item, origin + 4 * index) for index, item in enumerate(items)]
