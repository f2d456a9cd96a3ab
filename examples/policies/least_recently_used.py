"""A replacement policy: --set replacement=examples/policies/least_recently_used.py:LeastRecentlyUsed"""

from amaranth import Module
from amaranth.lib.data import ArrayLayout
from amaranth.lib.memory import Memory

from vortex_hdl.policies import Counter, Replacement


class LeastRecentlyUsed(Replacement):
    """Keeps for each way of a set the ways that have been used since, and evicts one that all have."""

    fills = Counter()

    def elaborate(self, platform: object) -> Module:
        m = Module()
        # A run fills every way of a set before it evicts one, so the memory needs no reset.
        m.submodules.order = order = Memory(shape=ArrayLayout(self.ways, self.ways), depth=self.sets, init=[])
        old, new = order.read_port(domain="comb"), order.write_port()
        m.d.comb += [old.addr.eq(self.set), new.addr.eq(self.set), new.en.eq(self.hit | self.allocate)]
        for way in range(self.ways):
            with m.If(self.way != way):
                m.d.comb += new.data[way].eq(old.data[way] | 1 << self.way)
            with m.If((old.data[way] | 1 << way).all()):
                m.d.comb += self.victim.eq(way)
        m.d.comb += self.fills.eq(self.allocate)
        return m
