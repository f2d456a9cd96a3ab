"""The programs beside these tests, compiled once."""

from functools import cache
from pathlib import Path

from vortex_hdl.compiler.cc import compile_program
from vortex_hdl.runtime.loaders import parse_elf

PROGRAMS = Path(__file__).parent / "programs"
#: Where squares.c works.
DATA = 0x1_0000
SQUARES_LINES = ["item 0", "item 1", "item 2", "item 3"]


@cache
def elf_of(name, *defines):
    return compile_program([PROGRAMS / name], defines=defines)


def program_of(name, *defines):
    return parse_elf(elf_of(name, *defines), name)


def ending(label):
    return program_of("endings.S", f"ENDING={label}")
