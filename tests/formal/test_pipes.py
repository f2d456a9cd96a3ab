"""The two slices never take one pipe in the same cycle."""

from tests.formal.proof import Harness, prove
from vortex_hdl.rtl.core.pipes import PipeArbiter


class Bidding(Harness):
    def build(self, m):
        m.submodules.arbiter = arbiter = PipeArbiter()
        for bid in arbiter.bids:
            m.d.comb += [bid.wanted.eq(self.anything(3)), bid.spare.eq(self.anything(3))]
        wanted = [bid.wanted.as_value() for bid in arbiter.bids]
        first, second = (bid.wanted.as_value() & ~bid.barred.as_value() for bid in arbiter.bids)
        self.claim("no pipe goes to both slices", (first & second) == 0)
        self.claim("a pipe that is wanted goes to one", (first | second) == (wanted[0] | wanted[1]))
        self.goal(wanted[0].all() & second.all())
        self.goal(wanted[1].all() & first.all())


def test_a_pipe_goes_to_exactly_one_of_the_slices_that_want_it(tmp_path):
    prove(Bidding(), tmp_path)
