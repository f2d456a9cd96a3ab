"""The choice of the line that a miss evicts."""

from typing import Any

from amaranth import Module, Signal

from ..policy import Replacement


class RotatingReplacement(Replacement):
    """Evicts the ways in turn, with one counter for all sets.

    It behaves much like random replacement: a loop over slightly more than the cache keeps most of its
    lines, where least-recently-used would keep none.
    """

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        turn = Signal.like(self.victim)
        m.d.comb += self.victim.eq(turn)
        with m.If(self.allocate):
            m.d.sync += turn.eq(turn + 1)
        return m
