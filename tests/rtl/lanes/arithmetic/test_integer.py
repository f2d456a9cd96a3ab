import numpy as np
import pytest

from vortex_hdl.isa.instructions import DivideOp, MultiplyOp

from .bench import LANES, assert_same, intervals, run, table
from .operands import Operands
from .reference import as_signed, products, quotients

DIVIDERS = ["divider", "divider_3", "plain_divider_1"]
# Each power of two and its neighbours, with both signs.
EDGES = np.unique(np.outer([1, -1], np.add.outer(1 << np.arange(32), [-1, 0, 1])) & 0xFFFF_FFFF)


def edge_pairs(operation):
    return table(operation, *(axis.ravel() for axis in np.meshgrid(EDGES, EDGES)))


def random_warps(seed, warps):
    operands = Operands(seed, warps * LANES)
    a, b = (as_signed(operands.pattern(32)) >> operands.between(0, 31)[:warps].repeat(LANES) for _ in "ab")
    operation = operands.between(0, 3)[:warps].repeat(LANES)
    return table(operation, a, b, active=operands.between(0, 3) > 0)


@pytest.mark.parametrize("operation", MultiplyOp)
def test_products_of_edge_values(operation):
    rows = edge_pairs(operation)
    assert_same(run("multiplier", rows), products(rows))


def test_mixed_products_with_bubbles():
    rows = random_warps(0, 50_000)
    assert_same(run("multiplier", rows), products(rows))


@pytest.mark.parametrize("unit", DIVIDERS)
@pytest.mark.parametrize("operation", DivideOp)
def test_quotients_of_edge_values(unit, operation):
    # The same pair in every lane, so that no other lane hides a quotient that was judged too short.
    rows = edge_pairs(operation).repeat(LANES)
    assert_same(run(unit, rows), quotients(rows))


@pytest.mark.parametrize(
    ("operation", "a", "b", "result"),
    [
        (DivideOp.DIV, -7, 2, -3),
        (DivideOp.REM, -7, 2, -1),
        (DivideOp.DIV, -7, 0, -1),
        (DivideOp.DIVU, 7, 0, -1),
        (DivideOp.REM, -7, 0, -7),
        (DivideOp.DIV, -(1 << 31), -1, -(1 << 31)),
        (DivideOp.REM, -(1 << 31), -1, 0),
    ],
)
def test_division_truncates_and_never_traps(operation, a, b, result):
    rows = run("divider", table(operation, np.full(LANES, a), np.full(LANES, b)))
    assert list(as_signed(rows["result"])) == [result] * LANES


@pytest.mark.parametrize("unit", DIVIDERS)
@pytest.mark.parametrize("stalls", [0, 50, 95])
def test_quotients_survive_back_pressure(unit, stalls):
    rows = random_warps(stalls, 10_000)
    assert_same(run(unit, rows, stalls=stalls), quotients(rows))


@pytest.mark.parametrize(
    ("unit", "a", "b", "cycles"),
    [
        ("divider", 0x7FFF_FFFF, 1, 17),
        ("divider", 0x7FFF_FFFF, 1000, 14),
        ("divider", -1000, -3, 9),
        ("divider", 1 << 30, 1 << 28, 5),
        ("divider", 5, 1000, 5),
        ("divider_3", 0x7FFF_FFFF, 1, 11),
        ("divider_3", 5, 1000, 3),
        ("plain_divider_1", 5, 1000, 33),
    ],
)
def test_the_active_lanes_set_the_pace(unit, a, b, cycles):
    rows = table(DivideOp.DIV, np.full(20 * LANES, a), np.full(20 * LANES, b))
    rows["a"][::LANES], rows["b"][::LANES], rows["active"][::LANES] = 0x7FFF_FFFF, 1, 0
    assert set(intervals(run(unit, rows))) == {cycles}


@pytest.mark.soak
@pytest.mark.parametrize(("unit", "reference"), [("multiplier", products), ("divider", quotients)])
def test_ten_million_vectors_for_each_operation(unit, reference):
    for batch in range(100):
        rows = random_warps([1, batch], 100_000 // LANES)
        rows["active"] = 1
        for operation in range(4):
            rows["operation"] = operation
            assert_same(run(unit, rows), reference(rows))
