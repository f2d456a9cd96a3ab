"""The IPDOM stack loses and duplicates no lane."""

from amaranth import Mux, Signal

from tests.formal.proof import Harness, prove
from vortex_hdl import Config
from vortex_hdl.config import Sizes
from vortex_hdl.rtl.core.ipdom import IpdomStack

CONFIG = Config(warps=2, threads=2, ipdom_depth=4)
DEPTH = Sizes(CONFIG).ipdom_depth


class Splitting(Harness):
    """Both warps split and join at will. One lane is followed through the split at one level of one warp."""

    def build(self, m):
        m.submodules.stack = stack = IpdomStack(CONFIG)
        asks, acts, pushes = Signal(), Signal(), self.anything()
        actor = self.past(stack.warp)
        m.d.sync += acts.eq(asks)
        m.d.comb += [
            stack.warp.eq(self.anything()),
            asks.eq(self.anything() & ~(acts & (actor == stack.warp))),
            stack.push.eq(acts & pushes),
            stack.step.eq(acts & ~pushes),
            stack.mask.eq(self.anything(CONFIG.threads)),
            stack.first.eq(stack.mask & self.anything(CONFIG.threads)),
            stack.pc.eq(self.anything()),
        ]
        # Only a stopped warp is started.
        for index in range(CONFIG.warps):
            in_use = asks & (stack.warp == index) | acts & (actor == index)
            m.d.comb += stack.emptied[index].eq(self.anything() & ~in_use)

        warp, level, lane = self.any_constant(1), self.any_constant(2), self.any_constant(1)
        depth = Signal(range(DEPTH + 1))
        # Of the split at that level: whether it has a second side to run, and the lane's part in it.
        has_second, took_part, has_run, pc = Signal(), Signal(), Signal(), Signal()
        runs = stack.next_mask.bit_select(lane, 1)
        with m.If(stack.warp == warp):
            self.claim("the depth counts the open splits", stack.depth == depth)
        with m.If(stack.emptied.bit_select(warp, 1)):
            m.d.sync += depth.eq(0)
        with m.If(acts & (actor == warp)):
            self.claim("overflow is reported", stack.full == (depth == DEPTH))
            self.claim("underflow is reported", stack.empty == (depth == 0))
            self.goal(stack.push & stack.full)
            with m.If(stack.push & (depth != DEPTH)):
                m.d.sync += depth.eq(depth + 1)
                self.claim("a split runs its first side", stack.next_mask == stack.first)
                with m.If(depth == level):
                    m.d.sync += [
                        has_second.eq(stack.first != stack.mask),
                        took_part.eq(stack.mask.bit_select(lane, 1)),
                        has_run.eq(runs),
                        pc.eq(stack.pc),
                    ]
            with m.If(stack.step & (depth != 0)):
                m.d.sync += depth.eq(Mux(stack.jumps, depth, depth - 1))
                with m.If(depth == level + 1):
                    m.d.sync += [has_second.eq(0), has_run.eq(has_run | runs)]
                    self.claim("the second side runs once, if it has lanes", stack.jumps == has_second)
                    with m.If(stack.jumps):
                        self.claim("it has the lanes that have not run", runs == (took_part & ~has_run))
                        self.claim("it begins where the split said", stack.resume_pc[0] == pc)
                        self.goal(runs)
                    with m.Else():
                        self.claim("the lanes that split are the lanes that join", runs == took_part)
                        self.claim("each has run one side", has_run == took_part)
                        self.goal(runs)


def test_each_lane_of_a_split_runs_one_side_and_joins(tmp_path):
    prove(Splitting(), tmp_path)
