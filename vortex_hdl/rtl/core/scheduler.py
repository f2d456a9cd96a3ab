"""The choice of the warp that issues."""

from typing import Any

from amaranth import Module, Signal

from ..lib.bits import from_lowest, next_in_turn, wire
from ..policy import Scheduler


class WarpScheduler(Scheduler):
    """Grants one of the `ready` warps, in the same cycle: the favourite if it can, else the next in turn.

    The favourite stays until it stops wanting or has issued `issue_burst` instructions, and then the next
    wanting warp follows, so none starves.
    """

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        count, burst = self.config.warps, self.config.issue_burst
        # Ones from the favourite upward.
        turn = Signal(count, init=(1 << count) - 1)
        issued = Signal(range(burst))
        later = wire(m, (turn << 1)[:count], "later")
        favourite = wire(m, turn & ~later, "favourite")
        m.d.comb += self.grant.eq(next_in_turn(m, self.ready, turn))

        issues = (self.ready & favourite).any()
        with m.If(~(self.wanting & favourite).any() | issues & (issued == burst - 1)):
            m.d.sync += issued.eq(0)
            with m.If(self.wanting.any()):
                m.d.sync += turn.eq(from_lowest(m, next_in_turn(m, self.wanting, later)))
        with m.Elif(issues):
            m.d.sync += issued.eq(issued + 1)
        return m
