import numpy as np
import pytest

from vortex_hdl.isa.instructions import FpuOp

from .bench import assert_same, run, table
from .operands import Operands, corner_vectors, ten_million_vectors
from .reference import CANONICAL_NAN, expected

each_operation = pytest.mark.parametrize("operation", FpuOp, ids=lambda operation: operation.name)


def check(operation, rows):
    assert_same(run("fpu", rows), expected(operation, rows))


@each_operation
def test_corner_values_match_softfloat(operation):
    check(operation, corner_vectors(operation))


@each_operation
def test_aimed_operands_match_softfloat(operation):
    check(operation, Operands(operation.value, 150_000).vectors(operation))


def test_mixed_operations_and_bubbles_do_not_disturb_each_other():
    parts = [Operands(1, 2000).vectors(operation) for operation in FpuOp]
    rows = np.concatenate(parts)
    right = np.concatenate([expected(operation, part) for operation, part in zip(FpuOp, parts, strict=True)])
    random = np.random.default_rng(0)
    rows["active"] = right["active"] = random.integers(0, 3, len(rows)) > 0
    order = random.permutation(len(rows))
    assert_same(run("fpu", rows[order]), right[order])


@pytest.mark.parametrize(
    ("operation", "a", "b", "result", "flags"),
    [
        (FpuOp.ADD, 0x8080_0000, 0x0080_0000, 0, 0),
        (FpuOp.MIN, 0x4040_0000, CANONICAL_NAN, 0x4040_0000, 0),
        (FpuOp.MIN, CANONICAL_NAN, 0x4040_0000, 0x4040_0000, 0),
        (FpuOp.MAX, 0x7F80_0001, 0xC040_0000, 0xC040_0000, 0b10000),
        (FpuOp.MIN, 0, 0x8000_0000, 0x8000_0000, 0),
        # Both round to the smallest normal number, but only the second is tiny after rounding.
        (FpuOp.MUL, 0x007F_FFFF, 0x3F80_0001, 0x0080_0000, 0b00001),
        (FpuOp.MUL, 0x0080_0000, 0x3F7F_FFFF, 0x0080_0000, 0b00011),
    ],
)
def test_known_pitfalls(operation, a, b, result, flags):
    (row,) = run("fpu", table(operation, a, b))
    assert (row["result"], row["flags"]) == (result, flags)


@pytest.mark.soak
@each_operation
def test_ten_million_vectors_match_softfloat(operation):
    for rows in ten_million_vectors(operation):
        check(operation, rows)
