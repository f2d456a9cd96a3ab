"""Floating-point operations of one lane, on bit patterns. Berkeley SoftFloat does the arithmetic."""

import threading
from collections.abc import Callable, Sequence
from enum import Enum

import softfloatpy as soft

from ..isa.instructions import FloatDivideOp, FpuOp, SquareRootOp
from .integer import SIGN, WORD, signed

INFINITY = 0x7F80_0000
QUIET = 0x0040_0000
CANONICAL_NAN = INFINITY | QUIET
SMALLEST_NORMAL = 0x0080_0000

# SoftFloat numbers its rounding modes and flags as RISC-V does. It keeps both in global variables.
_MODES = tuple(soft.RoundingMode)
_GLOBALS = threading.Lock()


def _float(bits: int) -> soft.Float32:
    return soft.Float32.from_bytes(bits.to_bytes(4))


def _bits(value: soft.Float32) -> int:
    return int.from_bytes(value.to_bytes())


def _fused(a: int, b: int, c: int) -> int:
    return _bits(soft.f32_mul_add(_float(a), _float(b), _float(c)))


def _choose(pick: Callable[..., int], a: int, b: int) -> int:
    soft.f32_eq(_float(a), _float(b))  # for its flag: invalid on a signalling NaN
    numbers = [value for value in (a, b) if value & ~SIGN <= INFINITY]
    return pick(numbers, key=lambda value: SIGN - 1 - value if value & SIGN else value, default=CANONICAL_NAN)


def _classify(a: int) -> int:
    magnitude = a & ~SIGN
    if magnitude > INFINITY:
        return 1 << 9 if a & QUIET else 1 << 8
    rank = (magnitude > 0) + (magnitude >= SMALLEST_NORMAL) + (magnitude == INFINITY)
    return 1 << 3 - rank if a & SIGN else 1 << 4 + rank


OPERATIONS: dict[Enum, Callable[..., int]] = {
    FpuOp.MADD: _fused,
    FpuOp.MSUB: lambda a, b, c: _fused(a, b, c ^ SIGN),
    FpuOp.NMSUB: lambda a, b, c: _fused(a ^ SIGN, b, c),
    FpuOp.NMADD: lambda a, b, c: _fused(a ^ SIGN, b, c ^ SIGN),
    FpuOp.ADD: lambda a, b: _bits(soft.f32_add(_float(a), _float(b))),
    FpuOp.SUB: lambda a, b: _bits(soft.f32_sub(_float(a), _float(b))),
    FpuOp.MUL: lambda a, b: _bits(soft.f32_mul(_float(a), _float(b))),
    FloatDivideOp.DIV: lambda a, b: _bits(soft.f32_div(_float(a), _float(b))),
    SquareRootOp.SQRT: lambda a: _bits(soft.f32_sqrt(_float(a))),
    FpuOp.MOVE: lambda a: a,
    FpuOp.SGNJ: lambda a, b: a & ~SIGN | b & SIGN,
    FpuOp.SGNJN: lambda a, b: a & ~SIGN | ~b & SIGN,
    FpuOp.SGNJX: lambda a, b: a ^ b & SIGN,
    FpuOp.CLASS: _classify,
    FpuOp.MIN: lambda a, b: _choose(min, a, b),
    FpuOp.MAX: lambda a, b: _choose(max, a, b),
    FpuOp.FROM_INT: lambda a: _bits(soft.i32_to_f32(soft.Int32.from_int(signed(a)))),
    FpuOp.FROM_UINT: lambda a: _bits(soft.ui32_to_f32(soft.UInt32.from_int(a))),
    FpuOp.LE: lambda a, b: int(soft.f32_le(_float(a), _float(b))),
    FpuOp.LT: lambda a, b: int(soft.f32_lt(_float(a), _float(b))),
    FpuOp.EQ: lambda a, b: int(soft.f32_eq(_float(a), _float(b))),
    FpuOp.TO_INT: lambda a: soft.f32_to_i32(_float(a), soft.get_rounding_mode(), True).to_int() & WORD,
    FpuOp.TO_UINT: lambda a: soft.f32_to_ui32(_float(a), soft.get_rounding_mode(), True).to_int(),
}


def compute(
    operation: Callable[..., int], rounding: int, operands: Sequence[Sequence[int]]
) -> tuple[list[int], int]:
    """Each lane's result, and the flags of all lanes together."""
    with _GLOBALS:
        soft.set_rounding_mode(_MODES[rounding])
        soft.set_exception_flags(0)
        return list(map(operation, *operands)), soft.get_exception_flags()
