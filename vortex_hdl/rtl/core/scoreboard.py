"""The record of which of a warp's registers still await a result."""

from itertools import pairwise
from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..lanes.ports import REGISTER
from ..layouts import NEEDS
from ..lib.bits import count_ones
from ..lib.flip_bits import WIPE, FlipBits


class Scoreboard(wiring.Component):
    """Says which registers of a warp's next instruction are pending: the three sources, then the target.

    `issue` marks that instruction's target, and `squash` takes the mark back two cycles later. Bit 0 of
    `release` frees the pending integer register `released[0]`, and bit 1 the float register `released[1]`:
    its result is written in the next cycle, which is four after its issue at the earliest. All show in
    `hazards` from the next cycle. During the `wipe` that follows a reset, every register is a hazard.

    A register has one bit that each mark flips and another that each release flips, and is pending while they
    differ. So each table has a single writer, and fits an FPGA's smallest RAMs.
    """

    needs: In(NEEDS)
    issue: In(1)
    squash: In(1)
    release: In(2)
    released: In(5).array(2)
    wipe: In(WIPE)
    hazards: Out(4)
    empty: Out(1)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        needs = self.needs
        registers = [*needs.sources, needs.target]
        m.submodules.issued = issued = FlipBits(64, len(registers))
        m.submodules.integers = integers = FlipBits(32, len(registers))
        m.submodules.floats = floats = FlipBits(32, len(registers))

        # A mark follows its instruction through stages A, R and X, and only then is sure to count.
        marks = Signal(3)
        marked = [Signal(REGISTER, name=f"marked_in_{stage}", reset_less=True) for stage in "arx"]
        outstanding = Signal(range(64 + 1))
        m.d.sync += [
            marks.eq(Cat(self.issue & needs.marks, marks[0], marks[1] & ~self.squash)),
            *(later.eq(earlier) for earlier, later in pairwise([needs.target, *marked])),
            outstanding.eq(outstanding + (marks[2] - count_ones(self.release))),
        ]
        for table, flip, index in (
            (issued, marks[2], marked[2]),
            (integers, self.release[0], self.released[0]),
            (floats, self.release[1], self.released[1]),
        ):
            m.d.comb += [table.flip.eq(flip), table.index.eq(index), table.wipe.eq(self.wipe)]
            m.d.comb += [port.eq(item) for port, item in zip(table.addresses, registers, strict=True)]

        for place, register in enumerate(registers):
            returned = Mux(register.is_float, floats.bits[place], integers.bits[place])
            under_way = (marks & Cat(register == each for each in marked)).any()
            m.d.comb += self.hazards[place].eq((issued.bits[place] ^ returned) | under_way | self.wipe.active)
        m.d.comb += self.empty.eq((outstanding == 0) & ~marks.any())
        return m
