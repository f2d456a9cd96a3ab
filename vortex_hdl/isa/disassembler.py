"""Instruction words as text, written as `llvm-objdump -M no-aliases` writes the standard ones."""

import re

from .csrs import Csr
from .instructions import IMMEDIATES, AtomicOp, Rounding, field_of, immediate_of, lookup


def _numbered(prefix: str, start: int, stop: int) -> list[str]:
    return [f"{prefix}{number}" for number in range(start, stop)]


#: The ABI's names: the integer registers, then the float ones.
REGISTER_NAMES = (
    "zero", "ra", "sp", "gp", "tp", *_numbered("t", 0, 3), *_numbered("s", 0, 2), *_numbered("a", 0, 8),
    *_numbered("s", 2, 12), *_numbered("t", 3, 7),
    *_numbered("ft", 0, 8), *_numbered("fs", 0, 2), *_numbered("fa", 0, 8), *_numbered("fs", 2, 12),
    *_numbered("ft", 8, 12),
)  # fmt: skip

_ROUNDING_NAMES = dict(
    zip((mode.value for mode in Rounding), ("rne", "rtz", "rdn", "rup", "rmm", "dyn"), strict=True)
)
_CSR_NAMES = {csr.value: csr.name.lower() for csr in Csr}
_ORDERING_SUFFIXES = ("", ".rl", ".aq", ".aqrl")


def disassemble(word: int, pc: int = 0) -> str:
    """One instruction. The targets of branches are absolute, for a word that lies at `pc`."""
    row = lookup(word)
    if row is None:
        return f".word 0x{word:08x}"
    name = row.name
    if isinstance(row.operation, AtomicOp):
        name += _ORDERING_SUFFIXES[field_of(word, "format")]
    operands = re.sub(r"\w+", lambda kind: _operand(kind[0], word, pc), ", ".join(row.operands))
    return f"{name} {operands}".rstrip()


def _operand(kind: str, word: int, pc: int) -> str:
    if kind == "csr":
        number = field_of(word, "funct12")
        return _CSR_NAMES.get(number, hex(number))
    if kind == "rm":
        mode = field_of(word, "funct3")
        return _ROUNDING_NAMES.get(mode, str(mode))
    if kind not in IMMEDIATES:
        number = field_of(word, "rd" if kind[1] == "d" else f"rs{kind[1]}")
        return REGISTER_NAMES[number + 32 * (kind[0] == "f")]
    value = immediate_of(word, kind)
    if kind in ("b", "j"):
        return f"0x{pc + value & 0xFFFF_FFFF:08x}"
    return hex(value >> 12 & 0xFFFFF if kind == "u" else value)
