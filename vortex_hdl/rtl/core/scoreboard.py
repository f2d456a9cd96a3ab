"""The record of which of a warp's registers still await a result."""

from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..bits import gate, one_hot
from .layouts import NEEDS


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
        marked = gate(self.issue & needs.marks, one_hot(needs.target.as_value(), 64))
        m.d.sync += pending.eq(pending & ~self.released | marked)
        registers = (*needs.sources, needs.target)
        m.d.comb += [
            self.hazards.eq(Cat(pending.bit_select(register.as_value(), 1) for register in registers)),
            self.empty.eq(pending == 0),
        ]
        return m
