"""The issue stage, with its buffers, scoreboards and scheduler, admits no hazard."""

from amaranth import Cat, Module, Signal

from tests.formal.proof import Harness, prove
from vortex_hdl import Config
from vortex_hdl.rtl.core import issue as issue_module
from vortex_hdl.rtl.core import scoreboard
from vortex_hdl.rtl.core.issue import Issue
from vortex_hdl.rtl.layouts import Unit, pipes_of
from vortex_hdl.rtl.lib.bits import any_of, gate, one_hot
from vortex_hdl.rtl.lib.flip_bits import WIPE, FlipBits

CONFIG = Config(warps=2, threads=1, instruction_buffer_depth=2, issue_burst=2, issue_width=1)
WATCHED = 1


class FlipFlops(FlipBits):
    """Stands in for the RAMs and their wipe, which `tests/rtl/core/test_scoreboard.py` covers."""

    def elaborate(self, platform):
        m = Module()
        bits = Signal(1 << len(self.index))
        m.d.sync += bits.eq(bits ^ gate(self.flip, one_hot(self.index, len(bits))))
        m.d.comb += self.bits.eq(Cat(bits.bit_select(address, 1) for address in self.addresses))
        return m


class Issuing(Harness):
    """Feeds a slice any instructions, releases, squashes and busy units. Watches one register of one warp.

    To keep the proof short, the only registers are x1 and f1, and the other warp competes for the slot but
    marks neither.
    """

    def build(self, m):
        m.submodules.issue = issue = Issue(CONFIG)
        decoded, slot = issue.decoded, issue.slot
        m.d.comb += [
            decoded.warps.eq(gate(self.anything(), one_hot(self.anything(), 2)) & decoded.space[0]),
            decoded.needs.eq(self.anything(len(decoded.needs.as_value()))),
            *(register.index.eq(1) for register in (*decoded.needs.sources, decoded.needs.target)),
            decoded.needs.marks.eq(self.anything() & decoded.warps[WATCHED]),
            issue.flushed.eq(self.anything(2)),
            issue.resolved.eq(self.anything(2) | issue.resumed),
            issue.resumed.eq(self.anything(2)),
            issue.squashing.eq(self.anything(2)),
            issue.bid.barred.eq(self.anything(3)),
            issue.busy_units.eq(self.anything(len(issue.busy_units))),
            issue.viewed_warp.eq(self.anything()),
        ]
        self.release(m, issue)

        # The slot shows an instruction one cycle after it issued, so the inputs are delayed to match.
        warp, index, is_float = WATCHED, 1, self.any_constant(1)
        releases = Cat(port.valid & (port.warp == warp) & (port.index == index) for port in issue.releases)
        released = self.past(releases.bit_select(is_float, 1))
        resumed = self.past(issue.resumed.bit_select(warp, 1))
        resolved = self.past(issue.resolved.bit_select(warp, 1))
        squashing = self.past(issue.squashing.bit_select(warp, 1))
        busy_units, barred = self.past(issue.busy_units), self.past(issue.bid.barred.as_value())

        def is_watched(register):
            return (register.index == index) & (register.is_float == is_float)

        needs, pending, held = slot.needs, Signal(), Signal()
        reads = any_of(is_watched(source) for source in needs.sources)
        marks, branches, guessing = Signal(), Signal(), Signal()
        with m.If(released | squashing & self.past(self.past(marks))):
            m.d.sync += pending.eq(0)
        m.d.sync += guessing.eq(self.past(branches) | guessing & ~resolved)
        with m.If(resumed):
            m.d.sync += held.eq(0)
        was_pending = self.past(pending)
        with m.If(slot.valid & (slot.warp == warp)):
            self.claim("no pending register is read", ~(pending & reads))
            self.claim("no pending register is written", ~(pending & is_watched(needs.target)))
            self.claim("a drain waits for every result", ~(pending & needs.drains))
            self.claim(
                "a held warp issues only past a branch that is undecided", ~held | guessing & ~needs.holds
            )
            self.claim("a barred pipe is left alone", (pipes_of(needs).as_value() & barred) == 0)
            self.goal(held)
            m.d.comb += branches.eq(needs.unit == Unit.BRANCH)
            self.claim("a busy unit is left alone", ~busy_units.bit_select(needs.unit.as_value(), 1))
            self.goal(was_pending & reads)
            self.goal(was_pending & needs.drains)
            with m.If(needs.marks & is_watched(needs.target)):
                m.d.comb += marks.eq(1)
                m.d.sync += pending.eq(1)
            with m.If(needs.holds):
                m.d.sync += held.eq(1)
        self.goal(held & pending)

    def release(self, m, issue):
        """Frees any register whose instruction has reached stage X, once."""
        slot, due = issue.slot, Signal(2)
        in_r = self.past(Cat(gate(slot.valid & slot.needs.marks, one_hot(slot.needs.target.is_float, 2))))
        for port, is_due in zip(issue.releases, due, strict=True):
            m.d.comb += [port.valid.eq(self.anything() & is_due), port.warp.eq(WATCHED), port.index.eq(1)]
        freed = Cat(port.valid for port in issue.releases)
        m.d.sync += due.eq(due & ~freed | gate(~issue.squashing[WATCHED], in_r))


def test_no_instruction_issues_into_a_hazard(tmp_path, monkeypatch):
    monkeypatch.setattr(scoreboard, "FlipBits", FlipFlops)
    monkeypatch.setattr(issue_module, "wipe_after_reset", lambda m: WIPE.const({}))
    prove(Issuing(), tmp_path)
