"""The record of which of a warp's registers still await a result."""

from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..layouts import NEEDS
from ..lib.bits import gate, one_hot


class Scoreboard(wiring.Component):
    """Says which registers of a warp's next instruction are pending: the three sources, then the target.

    `issue` marks that instruction's target. `released` has a bit for each register, integer ones first,
    whose result is written in the next cycle. Both show in `hazards` from the next cycle.
    """

    needs: In(NEEDS)
    issue: In(1)
    released: In(64)
    hazards: Out(4)
    empty: Out(1)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        pending = Signal(64)
        needs = self.needs
        # A mark reaches `pending` a cycle late, since the choice of warp leaves no time to decode it.
        marks, marked = Signal(), Signal(6, reset_less=True)
        m.d.sync += [
            marks.eq(self.issue & needs.marks),
            marked.eq(needs.target),
            pending.eq((pending | gate(marks, one_hot(marked, 64))) & ~self.released),
        ]
        registers = [register.as_value() for register in (*needs.sources, needs.target)]
        m.d.comb += [
            self.hazards.eq(
                Cat(pending.bit_select(item, 1) | marks & (item == marked) for item in registers)
            ),
            self.empty.eq((pending == 0) & ~marks),
        ]
        return m
