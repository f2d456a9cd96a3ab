import numpy as np
import pytest

from vortex_hdl.isa.instructions import FloatDivideOp, Rounding, SquareRootOp

from .bench import LANES, assert_same, intervals, run, table
from .operands import MODES, Operands, corner_vectors, ten_million_vectors
from .reference import expected

OPERATIONS = {"float_divider": FloatDivideOp.DIV, "square_root": SquareRootOp.SQRT}
each_unit = pytest.mark.parametrize("unit", OPERATIONS)
each_rate = pytest.mark.parametrize("rate", ["", "_1", "_3"])


def check(unit, rows, rate=""):
    assert_same(run(unit + rate, rows), expected(OPERATIONS[unit], rows))


@each_unit
@each_rate
def test_corner_values_match_softfloat(unit, rate):
    check(unit, corner_vectors(OPERATIONS[unit]), rate)


@each_unit
@each_rate
def test_aimed_operands_match_softfloat(unit, rate):
    check(unit, Operands(0, 50_000 if rate else 200_000).vectors(OPERATIONS[unit]), rate)


def test_a_root_just_under_a_power_of_two_rounds_down():
    (row,) = run("square_root", table(SquareRootOp.SQRT, 0x4EFF_FFFF, rounding=Rounding.DOWN.value))
    assert (row["result"], row["flags"]) == (0x4735_04F2, 1)


@each_unit
@pytest.mark.parametrize("stalls", [0, 50, 95])
def test_a_warp_gets_its_results_and_the_flags_of_its_active_lanes(unit, stalls):
    operands = Operands(stalls, 5000 * LANES)
    rows = operands.vectors(OPERATIONS[unit])
    rows["rounding"] = rows["rounding"][::LANES].repeat(LANES)
    rows["active"] = operands.between(0, 1)
    right = expected(OPERATIONS[unit], rows)
    raised = (right["flags"] * rows["active"]).reshape(-1, LANES)
    right["flags"] = np.bitwise_or.reduce(raised, axis=1).repeat(LANES)
    assert_same(run(f"{unit}_warp", rows, stalls=stalls), right)


@each_unit
def test_only_subnormals_in_active_lanes_slow_it(unit):
    operands = Operands(0, 200 * LANES)
    a, b = (operands.number(operands.between(100, 150)) & 0x7FFF_FFFF for _ in range(2))
    rows = table(OPERATIONS[unit], a, b)
    rows["a"][1::LANES] = 0
    rows["b"][2::LANES] = 0
    rows["a"][3::LANES], rows["b"][3::LANES], rows["active"][3::LANES] = 1, 3, 0
    assert 13 <= intervals(run(f"{unit}_warp", rows)).mean() <= 14


@pytest.mark.soak
@each_unit
def test_ten_million_vectors_match_softfloat(unit):
    for rows in ten_million_vectors(OPERATIONS[unit]):
        check(unit, rows)


@pytest.mark.soak
@pytest.mark.parametrize("rounding", range(MODES))
def test_the_root_of_every_mantissa_matches_softfloat(rounding):
    # From 1 up to 4, which has both parities of the exponent.
    for start in range(0x3F80_0000, 0x4080_0000, 1 << 18):
        check("square_root", table(SquareRootOp.SQRT, np.arange(start, start + (1 << 18)), rounding=rounding))
