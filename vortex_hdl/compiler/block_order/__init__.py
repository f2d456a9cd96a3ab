"""Orders the blocks of compiled functions to suit automatic reconvergence.

The hardware runs the path with the lowest PC first. So lanes meet again as early as they can if blocks are in
topological order, and each loop is contiguous and branches back from its last block only.

This is the one pass over assembly, since LLVM offers no way to fix the order of its blocks. It stops with an
error at a jump that it cannot follow.
"""

import re
from enum import Enum

from ...errors import CompileError
from .blocks import Function
from .layout import lay_out

__all__ = ["Order", "order_blocks"]

_FUNCTION_START = re.compile(r"\s*\.type\s.*,\s*@function")
_FUNCTION_END = re.compile(r"\.Lfunc_end(\d+):")
_JUMP_TABLE = re.compile(r"^(\.LJTI(\d+)_\d+):.*\n((?:\s*\.word\s+\.LBB.*\n?)+)", re.MULTILINE)


class Order(Enum):
    """What is done with a function whose inline assembly, or whose size, ties its blocks down."""

    #: It is an error, because the program's results depend on where lanes meet.
    REQUIRED = 0
    #: It stays as it is, which can cost only time.
    PREFERRED = 1


def order_blocks(assembly: str, need: Order = Order.PREFERRED) -> str:
    """Rewrites clang's or llc's assembly. A function that changes keeps only its prologue's unwind rules."""
    tables: dict[str, dict[str, list[str]]] = {}
    for name, function_number, entries in _JUMP_TABLE.findall(assembly):
        tables.setdefault(function_number, {})[name] = re.findall(r"\.word\s+(\.LBB\w+)", entries)

    output: list[str] = []
    start = None
    inline = False
    for line in assembly.split("\n"):
        if line.strip() in ("#APP", "#NO_APP"):
            inline = line.strip() == "#APP"
        elif not inline and _FUNCTION_START.match(line):
            start = len(output)
        elif start is not None and (end := _FUNCTION_END.match(line)):
            output[start:] = _ordered(output[start:], end[1], tables.get(end[1], {}), need)
            start = None
        output.append(line)
    return "\n".join(output)


def _ordered(lines: list[str], number: str, tables: dict[str, list[str]], need: Order) -> list[str]:
    function = Function(lines, number, tables)
    if function.obstacle and need is Order.PREFERRED:
        return lines
    order = lay_out(function)
    if order == function.blocks:
        return lines
    if function.obstacle:
        raise CompileError(
            f"Cannot order the blocks of {function.name} so that lanes meet: {function.obstacle}"
        )
    return function.text(order)
