"""A warp scheduler. Try it with --set scheduler=examples/policies/greedy_then_oldest.py:GreedyThenOldest"""

from amaranth import Module, Mux, Signal

from vortex_hdl.policies import Counter, Scheduler


class GreedyThenOldest(Scheduler):
    """Issues from one warp until it stalls, and then from the oldest that is ready.

    Warp 0 starts the others, all at once, so the oldest is the one with the lowest number.
    """

    switches = Counter()

    def elaborate(self, platform: object) -> Module:
        m = Module()
        current = Signal(self.config.warps, init=1)
        oldest = self.ready & -self.ready
        m.d.comb += self.grant.eq(Mux((self.ready & current).any(), current, oldest))
        with m.If(self.ready.any()):
            m.d.sync += current.eq(self.grant)
            m.d.comb += self.switches.eq(self.grant != current)
        return m
