"""The right answers: Berkeley SoftFloat's, and for what it lacks, the RISC-V specification's."""

import ctypes
from functools import cache

import numpy as np
import softfloatpy
from softfloatpy import _core

from vortex_hdl.isa.instructions import DivideOp, FloatDivideOp, FpuOp, MultiplyOp, SquareRootOp

from .bench import built

SIGN = np.uint32(0x8000_0000)
INFINITY = 0x7F80_0000
CANONICAL_NAN = 0x7FC0_0000

_UNARY, _BINARY, _TERNARY, _TO_INTEGER, _FROM_INTEGER, _PREDICATE = range(6)
_FUNCTIONS = {
    FpuOp.ADD: ("f32_add", _BINARY),
    FpuOp.SUB: ("f32_sub", _BINARY),
    FpuOp.MUL: ("f32_mul", _BINARY),
    FpuOp.MADD: ("f32_mulAdd", _TERNARY),
    FpuOp.FROM_INT: ("i32_to_f32", _FROM_INTEGER),
    FpuOp.FROM_UINT: ("ui32_to_f32", _FROM_INTEGER),
    FpuOp.TO_INT: ("f32_to_i32", _TO_INTEGER),
    FpuOp.TO_UINT: ("f32_to_ui32", _TO_INTEGER),
    FpuOp.LE: ("f32_le", _PREDICATE),
    FpuOp.LT: ("f32_lt", _PREDICATE),
    FpuOp.EQ: ("f32_eq", _PREDICATE),
    FloatDivideOp.DIV: ("f32_div", _BINARY),
    SquareRootOp.SQRT: ("f32_sqrt", _UNARY),
}
# The signs that turn each other fused operation into a multiply-add: of a, and of c.
_NEGATED = {FpuOp.MSUB: (0, SIGN), FpuOp.NMSUB: (SIGN, 0), FpuOp.NMADD: (SIGN, SIGN)}


@cache
def _softfloat():
    return ctypes.CDLL(_core.__file__)


@cache
def _run_softfloat():
    return ctypes.CDLL(str(built() / "softfloat.so")).run_softfloat


def _address(symbol):
    return ctypes.addressof(ctypes.c_uint8.in_dll(_softfloat(), symbol))


def _apply(operation, rows):
    name, form = _FUNCTIONS[operation]
    softfloatpy.set_tininess_mode(softfloatpy.TininessMode.AFTER_ROUNDING)
    symbols = (name, "softfloat_roundingMode", "softfloat_exceptionFlags")
    rows = rows.copy()
    library = (ctypes.c_void_p * 3)(*map(_address, symbols))
    _run_softfloat()(ctypes.c_void_p(rows.ctypes.data), len(rows), library, form)
    return rows


def _choose(operation, rows):
    a, b = rows["a"], rows["b"]
    a_nan, b_nan = a & ~SIGN > INFINITY, b & ~SIGN > INFINITY
    below = (_apply(FpuOp.LT, rows)["result"] == 1) | (a == SIGN) & (b == 0)
    chosen = np.where(below == (operation == FpuOp.MIN), a, b)
    # Like a quiet comparison, these are invalid only on a signalling NaN.
    rows = _apply(FpuOp.EQ, rows)
    rows["result"] = np.select([a_nan & b_nan, a_nan, b_nan], [np.uint32(CANONICAL_NAN), b, a], chosen)
    return rows


def _classify(a):
    rank = np.searchsorted([1, 0x0080_0000, INFINITY, INFINITY + 1, CANONICAL_NAN], a & ~SIGN, side="right")
    return 1 << np.where((a >= SIGN) & (rank < 4), 3 - rank, 4 + rank)


def expected(operation, rows):
    """A copy of `rows` with the results and flags that `operation` should give."""
    if operation in _FUNCTIONS:
        return _apply(operation, rows)
    if operation in (FpuOp.MIN, FpuOp.MAX):
        return _choose(operation, rows)
    rows = rows.copy()
    a, b = rows["a"], rows["b"]
    if operation in _NEGATED:
        a ^= _NEGATED[operation][0]
        rows["c"] ^= _NEGATED[operation][1]
        return _apply(FpuOp.MADD, rows)
    signs = {FpuOp.MOVE: a, FpuOp.SGNJ: b, FpuOp.SGNJN: ~b, FpuOp.SGNJX: a ^ b}
    rows["result"] = _classify(a) if operation == FpuOp.CLASS else a & ~SIGN | signs[operation] & SIGN
    rows["flags"] = 0
    return rows


def as_signed(column):
    return column.astype(np.int32).astype(np.int64)


def products(rows):
    a, b = rows["a"].astype(np.int64), rows["b"].astype(np.int64)
    high = {
        MultiplyOp.MULH: as_signed(a) * as_signed(b),
        MultiplyOp.MULHSU: as_signed(a) * b,
        MultiplyOp.MULHU: a * b,
    }
    rows = rows.copy()
    rows["result"] = np.select(
        [rows["operation"] == operation.value for operation in high], [p >> 32 for p in high.values()], a * b
    )
    return rows


def quotients(rows):
    signed = np.isin(rows["operation"], [DivideOp.DIV.value, DivideOp.REM.value])
    a, b = (np.where(signed, as_signed(rows[name]), rows[name]) for name in "ab")
    quotient = np.where(b == 0, -1, np.abs(a) // np.maximum(np.abs(b), 1) * np.sign(a) * np.sign(b))
    wants_remainder = np.isin(rows["operation"], [DivideOp.REM.value, DivideOp.REMU.value])
    rows = rows.copy()
    rows["result"] = np.where(wants_remainder, a - quotient * b, quotient)
    return rows
