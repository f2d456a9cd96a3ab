"""The warp scheduler starves no one."""

import pytest
from amaranth import Cat

from tests.formal.proof import Harness, at_most_one, prove
from vortex_hdl import Config
from vortex_hdl.config import log2
from vortex_hdl.rtl.core.scheduler import WarpScheduler


class Scheduling(Harness):
    """Warps want to issue at will. A busy unit keeps one waiting for at most a cycle at a time."""

    def __init__(self, config):
        self.config = config
        super().__init__()

    def build(self, m):
        warps, burst = self.config.warps, self.config.issue_burst
        m.submodules.scheduler = scheduler = WarpScheduler(self.config)
        wanting, ready, grant = scheduler.wanting, scheduler.ready, scheduler.grant
        was_blocked = self.past(Cat(wanting & ~ready))
        m.d.comb += [
            wanting.eq(self.anything(warps)),
            ready.eq(wanting & (self.anything(warps) | was_blocked)),
        ]
        self.claim("one ready warp is granted", at_most_one(grant) & ((grant & ~ready) == 0))
        self.claim("no cycle is wasted", grant.any() == ready.any())

        # Every other warp may have a burst first, at two cycles for each instruction.
        most = 2 * burst * (warps - 1) + 1
        waited = self.streak((wanting & ~grant).bit_select(self.any_constant(log2(warps)), 1), most)
        self.claim("a warp waits for one burst of each other warp at most", waited <= most)
        self.goal(waited == most)


@pytest.mark.parametrize("warps, burst", [(4, 2), (8, 1)])
def test_every_warp_gets_its_turn(tmp_path, warps, burst):
    prove(Scheduling(Config(warps=warps, issue_burst=burst)), tmp_path)
