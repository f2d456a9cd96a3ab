"""The matrix unit's instructions, against exact arithmetic."""

import pytest

from tests.matrix_reference import CANONICAL_NAN, KINDS, SIGNS, aimed_quads, dot
from tests.support import MATRIX
from vortex_hdl import HardwareFault
from vortex_hdl.isa.control import Cause


def results_of(run, name, records):
    """A record is a lane's a, b and c."""
    data = [len(records) // MATRIX.threads, *[0] * 15, *(word for each in records for word in (*each, 0))]
    assert run(name, MATRIX, data=data, max_cycles=10_000_000) == [[0]] * MATRIX.threads, "It raises no flags"
    return run.words(run.data + 64, 4 * len(records))[3::4]


def check(run, kind, quads):
    records = [each for a, b, c, _ in quads for each in zip(a, b, c, strict=True)]
    assert results_of(run, f"mma.{kind}", records) == [word for *_, results in quads for word in results]


@pytest.mark.parametrize("kind", KINDS)
def test_a_product_is_what_exact_arithmetic_gives(run, kind):
    check(run, kind, aimed_quads(kind, 100 if kind in SIGNS else 1500))


@pytest.mark.soak
@pytest.mark.parametrize("seed", range(1, 6))
@pytest.mark.parametrize("kind", ["f16", "bf16"])
def test_a_million_sums_are_what_exact_arithmetic_gives(run, kind, seed):
    check(run, kind, aimed_quads(kind, 25_000, seed))


#: The lower halves of a and b, c, and the result. Both words of the row and of the column are alike.
BY_HAND = {
    "1.5 x 2, twice, and 1": (0x3E00, 0x4000, 0x3F80_0000, 0x40E0_0000),
    "a tie goes to even": (0x3800, 0x3C00, 0x4B80_0000, 0x4B80_0000),
    "a tie goes up to even": (0x3800, 0x3C00, 0x4B80_0001, 0x4B80_0002),
    "each term is cut before the sum, or it would round up": (0x38CD, 0x3C00, 0x4B80_0000, 0x4B80_0000),
    "subnormal factors count": (0x0001, 0x0001, 0, 0x2800_0000),
    "a subnormal addend stays": (0, 0x7BFF, 0x8000_0001, 0x8000_0001),
    "a sum of 0 is positive": (0x8000, 0x3C00, 0x8000_0000, 0),
    "infinity times 0": (0x7C00, 0, 0, CANONICAL_NAN),
    "opposite infinities": (0x7C00, 0x3C00, 0xFF80_0000, CANONICAL_NAN),
    "an infinity": (0x7C00, 0xBC00, 0x7F7F_FFFF, 0xFF80_0000),
}


def test_sums_that_were_worked_out_by_hand(run):
    records = [each[:3] for each in BY_HAND.values() for _ in range(4)]
    found = dict(zip(BY_HAND, results_of(run, "mma.f16", records)[::4], strict=True))
    assert found == {name: each[3] for name, each in BY_HAND.items()}


@pytest.mark.parametrize("kind", SIGNS)
def test_a_dot_product_is_of_a_lanes_own_bytes(run, kind):
    records = [each for *words, _ in aimed_quads("i8", 100) for each in zip(*words, strict=True)]
    assert results_of(run, f"dot.{kind}", records) == [dot(kind, a, b) for a, b, _ in records]


def test_an_inactive_quad_keeps_its_registers(run):
    assert run("masked", MATRIX, inputs=[[0xF0]] * 8) == [[100, 100]] * 4 + [[4, 108]] * 4


@pytest.mark.parametrize(("mask", "lane"), [(0x7F, 0), (0xF8, 3), (0x10, 4)])
def test_a_divided_quad_faults(run, mask, lane):
    with pytest.raises(HardwareFault, match="all or none of each four") as caught:
        run("masked", MATRIX, inputs=[[mask]] * 8)
    fault = caught.value
    assert (fault.cause, fault.pc, fault.lane) == (Cause.DIVIDED_QUAD, run.address("masked_pc"), lane)


def test_the_unit_takes_an_instruction_in_every_cycle_beside_a_load(run):
    assert run("stream", MATRIX) == [[200 * 8]] * 64
    if run.backend == "verilator":
        assert run.result.cycles < 1.25 * 200 * 8 * MATRIX.warps


def test_a_result_takes_14_cycles_which_are_charged_to_the_unit(run):
    assert run("chain", MATRIX) == [[800]] * 8
    if run.backend == "verilator":
        assert run.result.counters["stall_matrix"] == pytest.approx(100 * 13, abs=15)
