"""The path table loses and duplicates no lane."""

from amaranth import Mux, Signal
from amaranth.lib import data

from tests.formal.proof import Harness, prove
from vortex_hdl import Config
from vortex_hdl.config import log2
from vortex_hdl.rtl.core import paths
from vortex_hdl.rtl.core.paths import PathTable, Pending
from vortex_hdl.rtl.layouts import Action
from vortex_hdl.rtl.lib.bits import gate, one_hot, pick

PC_BITS = 1


class Dividing(Harness):
    """Each warp's running lanes branch, yield, sync, drop and end at will. Warp 0's lanes are followed.

    A warp that stops, or whose `tmc` takes effect, begins again with any mask.
    The table's PCs are narrowed to a bit, and all paths are at one call depth.
    """

    def __init__(self, config):
        self.config = config
        super().__init__()

    def build(self, m):
        config = self.config
        m.submodules.table = table = PathTable(config)
        division, update = table.division.payload, table.update.payload
        masks = [Signal(config.threads, init=(1 << config.threads) - 1) for _ in range(config.warps)]
        held = Signal(config.warps)
        self.divide(m, table, pick(division.warp, masks), held)

        answers = Signal()
        m.d.comb += [
            table.update.ready.eq(self.anything()),
            answers.eq(table.update.valid & table.update.ready),
        ]
        restarts = ~update.mask.any() & (update.action != Action.STICK)
        restarted = self.anything(config.threads)
        m.d.sync += held.eq(
            held & ~gate(answers, one_hot(update.warp, config.warps))
            | gate(table.division.valid, one_hot(division.warp, config.warps))
        )
        for index, mask in enumerate(masks):
            with m.If(answers & (update.warp == index)):
                m.d.sync += mask.eq(Mux(restarts, restarted, update.mask))
        with m.If(answers):
            self.claim("only a division is answered", held.bit_select(update.warp, 1))
        self.claim("the table is busy until it has answered", table.busy == held.any())
        for lane in range(config.threads):
            self.follow(m, table, lane, answers, restarts)

    def divide(self, m, table, mask, held):
        """Makes the divisions that the thread mask unit can."""
        division, lanes = table.division.payload, len(mask)
        chosen, target = mask & self.anything(lanes), self.anything(PC_BITS)
        m.d.comb += [
            division.warp.eq(self.anything(log2(len(held)))),
            table.division.valid.eq(self.anything() & mask.any() & ~held.bit_select(division.warp, 1)),
        ]
        with m.Switch(self.anything(2)):
            with m.Case(0):
                m.d.comb += [division.takers.eq(chosen), division.fallers.eq(mask & ~chosen)]
                m.d.comb += [division.target.eq(target << 2), division.stays.eq(self.anything())]
                m.d.comb += division.yields.eq(self.anything() & chosen.any())
            with m.Case(1):
                m.d.comb += [division.fallers.eq(mask), division.syncs.eq(1), division.forgets.eq(1)]
                m.d.comb += division.request.eq(
                    Mux(
                        self.anything(), Pending.NONE, Mux(self.anything(), Pending.WAIT, Pending.THREAD_MASK)
                    )
                )
            with m.Case(2):
                m.d.comb += [division.takers.eq(mask & ~chosen), division.fallers.eq(chosen)]
                m.d.comb += [division.drops.eq(1), division.forgets.eq(1)]
                m.d.comb += division.target.eq(self.anything(lanes))
            with m.Default():
                m.d.comb += [division.syncs.eq(1), division.forgets.eq(1)]

    def follow(self, m, table, lane, answers, restarts):
        division, update = table.division.payload, table.update.payload
        warp = 0
        # The lane is waiting for its turn at `pc`, or dropped, or neither: running, or ended.
        waiting, dropped, synced, pc = Signal(), Signal(), Signal(), Signal(PC_BITS)

        def has_lane(mask):
            return mask[lane]

        with m.If(table.division.valid & (division.warp == warp)):
            is_dropped = dropped | division.drops & has_lane(division.takers)
            restored = division.drops & ~division.fallers.any() & is_dropped & has_lane(division.target)
            with m.If(has_lane(division.fallers) | restored):
                m.d.sync += [waiting.eq(1), dropped.eq(0), synced.eq(division.syncs)]
                m.d.sync += pc.eq(division.pc + ~division.stays)
                self.goal(restored & dropped)
            with m.Elif(is_dropped):
                m.d.sync += dropped.eq(1)
            with m.Elif(has_lane(division.takers)):
                m.d.sync += [waiting.eq(1), synced.eq(0), pc.eq(division.target[2:])]

        passed_over = Signal()
        with m.If(answers & (update.warp == warp)):
            m.d.sync += passed_over.eq(waiting & ~has_lane(update.mask))
            with m.If(has_lane(update.mask)):
                self.claim("only a waiting lane is run", waiting)
                self.claim("it goes on where it was left", update.pc[:PC_BITS] == pc)
                self.goal(passed_over & (update.mask != 1 << lane))
                m.d.sync += waiting.eq(0)
            with m.If(update.action == Action.STOP):
                self.claim("a warp does not stop while a lane waits", ~waiting)
            with m.If(update.action == Action.RESUME):
                self.claim("a warp resumes with some lanes", update.mask.any())
            with m.Else():
                self.claim("a request waits for every runnable lane", ~waiting | synced)
            with m.If(restarts):
                m.d.sync += [waiting.eq(0), dropped.eq(0)]
        with m.If(~table.busy & (waiting | dropped)):
            self.claim("a lane that is put aside shows as parked", table.summary.parked[warp])


def test_a_parked_lane_runs_once_from_where_it_was_left(tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "_PLACE", data.StructLayout({"pc": PC_BITS, "height": 0}))
    prove(Dividing(Config(warps=1, threads=2)), tmp_path)
