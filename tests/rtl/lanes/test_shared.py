"""The pace of shared lanes. Random programs on the same shape check their results."""

import pytest

from tests.support import SHARING
from vortex_hdl import Config, Device
from vortex_hdl.config import Sizes

LOOP = """
.globl _start
_start: li t0, -1
    .insn r 0x0b, 0, 0, x0, t0, x0
    li t1, {turns}
    fcvt.s.w f0, t1
1:  .irp target, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10
    fadd.s f\\target, f0, f0
    .endr
    addi t1, t1, -1
    bnez t1, 1b
    .insn r 0x0b, 0, 0, x0, x0, x0
"""


def test_a_shared_fpu_takes_an_instruction_in_a_cycle_for_each_pass(tmp_path):
    def cycles(turns):
        (source := tmp_path / f"loop{turns}.S").write_text(LOOP.format(turns=turns))
        with Device(SHARING, check=True) as device:
            device.load(source)
            return device.run().cycles

    # The loop's branch costs up to 6 cycles more.
    assert 4 * 10 <= (cycles(30) - cycles(10)) / 20 <= 4 * 10 + 6


@pytest.mark.parametrize(("lanes", "made"), [(0, 4), (1, 1), (2, 2), (32, 4)])
def test_there_are_never_more_lanes_than_threads(lanes, made):
    sizes = Sizes(Config(threads=4, fpu_lanes=lanes, divider_lanes=lanes))
    assert sizes.fpu_lanes == sizes.divider_lanes == made
