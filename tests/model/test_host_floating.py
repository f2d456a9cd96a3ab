"""The model's shortcuts through the host's float unit, against unicorn, on operands aimed at their edges."""

import ctypes.util

import numpy as np
import pytest

from tests.model.test_scalar import CODE, DATA, on_model, on_unicorn
from tests.random.assembler import Label, Node, assemble, load_constant, op, operand_kinds
from tests.random.generator import pack
from tests.rtl.lanes.arithmetic.operands import Operands, corner_vectors
from tests.rtl.lanes.arithmetic.reference import INFINITY
from vortex_hdl.isa.csrs import Csr
from vortex_hdl.isa.instructions import INSTRUCTIONS

ROUNDING = {row.name: row for row in INSTRUCTIONS if row.has("rm")}
#: As many records of six words as unicorn's memory holds.
MOST_VECTORS = 40_000


def looping_over(name, count):
    """Each record has three operands and `fcsr`, and gets the result and the new `fcsr`."""
    kinds, top = operand_kinds(name), Label()
    fields = {"xd": 5, "fd": 5, "x1": 6, "f1": 1, "f2": 2, "f3": 3, "rm": 7}
    parts = [
        *load_constant(10, DATA), *load_constant(11, DATA + 24 * count), top,
        *(op("flw", index + 1, 4 * index, 10) for index in range(3)), op("lw", 6, 0, 10),
        op("lw", 7, 12, 10), op("csrrw", 0, Csr.FCSR, 7),
        op(name, *(fields[kind] for kind in kinds)), op("sw" if "xd" in kinds else "fsw", 5, 16, 10),
        op("csrrs", 7, Csr.FCSR, 0), op("sw", 7, 20, 10),
        op("addi", 10, 10, 24), op("bne", 10, 11, top),
    ]  # fmt: skip
    return pack(assemble(Node(parts), CODE))


def compare(name, vectors, seed):
    """Mostly to nearest even, as only that takes the shortcuts; and with the inexact flag both ways."""
    # unicorn forgets the invalid flag of zero times infinity if the addend is a NaN.
    a, b, c = (vectors[column] & 0x7FFF_FFFF for column in "abc")
    vectors = vectors[(np.minimum(a, b) != 0) | (np.maximum(a, b) != INFINITY) | (c <= INFINITY)]
    random, count = np.random.default_rng(seed), len(vectors)
    status = np.where(random.random(count) < 0.8, 0, vectors["rounding"]) << 5 | (random.random(count) < 0.3)
    zeros = np.zeros(count)
    records = np.stack([vectors["a"], vectors["b"], vectors["c"], status, zeros, zeros], axis=1)
    code, data = looping_over(name, count), records.astype(np.uint32).tobytes()
    ours, theirs = (
        np.frombuffer(run(code, data), np.uint32).reshape(-1, 6) for run in (on_model, on_unicorn)
    )
    wrong = (ours != theirs).any(axis=1)
    assert not wrong.any(), [[f"{word:08x}" for word in side[wrong][0]] for side in (ours, theirs)]


@pytest.mark.parametrize("name", ROUNDING)
def test_results_and_flags_are_unicorn_s(name):
    operation = ROUNDING[name].operation
    corners = np.random.default_rng(0).permutation(corner_vectors(operation))[: MOST_VECTORS // 2]
    compare(name, np.concatenate([corners, Operands(1, MOST_VECTORS // 2).vectors(operation)]), seed=0)


@pytest.mark.soak
@pytest.mark.parametrize("name", ROUNDING)
def test_a_million_results_and_flags_are_unicorn_s(name):
    for seed in range(2, 27):
        compare(name, Operands(seed, MOST_VECTORS).vectors(ROUNDING[name].operation), seed)


def test_the_host_s_rounding_mode_changes_nothing():
    code, data = looping_over("fdiv.s", 1), np.float32([1, 3, 0, 0, 0, 0]).tobytes()
    math = ctypes.CDLL(ctypes.util.find_library("m"))
    # FE_DOWNWARD on x86, and on Arm.
    assert any(math.fesetround(mode) == 0 for mode in (0x400, 0x80_0000))
    try:
        result = on_model(code, data)
    finally:
        math.fesetround(0)
    assert result[16:20].hex() == "abaaaa3e"
