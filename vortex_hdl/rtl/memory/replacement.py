"""The choice of the line that a miss evicts."""

from typing import Any

from amaranth import Module

from ..lib.ram import Ram
from ..policy import Replacement


class OldestFirst(Replacement):
    """Each set evicts its ways in turn, so a line that was prefetched lasts until its load comes.

    Choosing at random, or by one counter for all sets, lets two streams evict each other's newest lines.
    A set's turn is undefined until it takes a line, and is not needed until it is full.
    """

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        if self.ways > 1:
            m.submodules.turns = turns = Ram(len(self.victim), self.sets, asynchronous=True)
            m.d.comb += [
                turns.read_address.eq(self.set),
                self.victim.eq(turns.read_data),
                turns.write_enable.eq(self.allocate),
                turns.write_address.eq(self.set),
                turns.write_data.eq(self.way + 1),
            ]
        return m
