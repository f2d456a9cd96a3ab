"""Integer operations of one lane. Values are unsigned 32-bit numbers."""

import operator
from collections.abc import Callable
from enum import Enum

from ..isa.instructions import AluOp, AtomicOp, DivideOp, MultiplyOp

WORD = 0xFFFF_FFFF
SIGN = 0x8000_0000


def signed(value: int) -> int:
    return (value ^ SIGN) - SIGN


def _divide(a: int, b: int) -> int:
    if b == 0:
        return WORD
    quotient = abs(signed(a)) // abs(signed(b))
    return (-quotient if (a ^ b) & SIGN else quotient) & WORD


OPERATIONS: dict[Enum, Callable[[int, int], int]] = {
    AluOp.ADD: lambda a, b: (a + b) & WORD,
    AluOp.SUB: lambda a, b: (a - b) & WORD,
    AluOp.SLT: lambda a, b: 1 if a ^ SIGN < b ^ SIGN else 0,
    AluOp.SLTU: lambda a, b: 1 if a < b else 0,
    AluOp.AND: operator.and_,
    AluOp.OR: operator.or_,
    AluOp.XOR: operator.xor,
    AluOp.SLL: lambda a, b: a << (b & 31) & WORD,
    AluOp.SRL: lambda a, b: a >> (b & 31),
    AluOp.SRA: lambda a, b: signed(a) >> (b & 31) & WORD,
    AluOp.CZERO_EQZ: lambda a, b: a if b else 0,
    AluOp.CZERO_NEZ: lambda a, b: 0 if b else a,
    MultiplyOp.MUL: lambda a, b: a * b & WORD,
    MultiplyOp.MULH: lambda a, b: signed(a) * signed(b) >> 32 & WORD,
    MultiplyOp.MULHSU: lambda a, b: signed(a) * b >> 32 & WORD,
    MultiplyOp.MULHU: lambda a, b: a * b >> 32,
    DivideOp.DIV: _divide,
    DivideOp.DIVU: lambda a, b: a // b if b else WORD,
    DivideOp.REM: lambda a, b: (a - _divide(a, b) * b) & WORD,
    DivideOp.REMU: lambda a, b: a % b if b else a,
}

CONDITIONS: dict[str, Callable[[int, int], bool]] = {
    "beq": operator.eq,
    "bne": operator.ne,
    "blt": lambda a, b: a ^ SIGN < b ^ SIGN,
    "bge": lambda a, b: a ^ SIGN >= b ^ SIGN,
    "bltu": operator.lt,
    "bgeu": operator.ge,
}

#: The word that an atomic leaves in memory, from the word that it found and its operand.
UPDATES: dict[Enum, Callable[[int, int], int]] = {
    AtomicOp.ADD: OPERATIONS[AluOp.ADD],
    AtomicOp.SWAP: lambda _, operand: operand,
    AtomicOp.XOR: operator.xor,
    AtomicOp.OR: operator.or_,
    AtomicOp.AND: operator.and_,
    AtomicOp.MIN: lambda a, b: min(a, b, key=signed),
    AtomicOp.MAX: lambda a, b: max(a, b, key=signed),
    AtomicOp.MINU: min,
    AtomicOp.MAXU: max,
}
