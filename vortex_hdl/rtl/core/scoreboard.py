"""The record of which of a warp's registers still await a result."""

from itertools import pairwise
from typing import Any

from amaranth import Cat, Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..layouts import NEEDS
from ..lib.bits import gate, one_hot


class Scoreboard(wiring.Component):
    """Says which registers of a warp's next instruction are pending: the three sources, then the target.

    `issue` marks that instruction's target, and `squash` takes the mark back two cycles later. `released` has
    a bit for each register, integer ones first, whose result is written in the next cycle; that is three
    cycles after its issue at the earliest. All show in `hazards` from the next cycle.
    """

    needs: In(NEEDS)
    issue: In(1)
    squash: In(1)
    released: In(64)
    hazards: Out(4)
    empty: Out(1)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        pending = Signal(64)
        needs = self.needs
        # A mark follows its instruction through stages A, R and X, and only then is sure to reach `pending`.
        marks = Signal(3)
        marked = [Signal(6, name=f"marked_in_{stage}", reset_less=True) for stage in "arx"]
        m.d.sync += [
            marks.eq(Cat(self.issue & needs.marks, marks[0], marks[1] & ~self.squash)),
            *(later.eq(earlier) for earlier, later in pairwise([needs.target, *marked])),
            pending.eq((pending | gate(marks[2], one_hot(marked[2], 64))) & ~self.released),
        ]

        def awaits(register: Value) -> Value:
            return pending.bit_select(register, 1) | (marks & Cat(register == each for each in marked)).any()

        m.d.comb += [
            self.hazards.eq(Cat(awaits(item.as_value()) for item in (*needs.sources, needs.target))),
            self.empty.eq((pending == 0) & ~marks.any()),
        ]
        return m
