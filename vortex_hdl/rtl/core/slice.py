"""The part of a core that issues for some of its warps."""

from typing import Any

from amaranth import Cat, Const, Module, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out, connect, flipped

from ...config import Config, log2
from ...isa.control import Counter
from ..layouts import (
    FIXED_INTEGER_UNITS,
    PC_BITS,
    InFlight,
    Reading,
    RegisterWrite,
    SliceWarps,
    Unit,
    units_of,
)
from ..memory.icache import Lookup
from ..policy import Scheduler
from .execute_stage import ExecuteStage, show
from .fetch import Fetch, NextPath, Redirect
from .float_unit import FloatResult
from .integer_unit import IntegerUnit, SharedResults
from .issue import Bid, Issue
from .operands import Operands
from .stalls import StallAnalysis
from .writeback import FILES, FLOAT, INTEGER, SlowResult, Writeback


class CoreState(wiring.Signature):
    """What every slice is told of its core. Each vector has a bit for each of the core's warps.

    `busy_units` has a bit for each shared Unit that could not take an instruction issued now. The load-store
    unit is `missing` the cache, or `replaying` an access, and wants no load or store from `paused` warps.
    """

    def __init__(self, config: Config) -> None:
        super().__init__({
            "running": Out(1), "halted": Out(1), "cancel": Out(1),
            "selected": Out(log2(config.warps)), "sp_is_taken": Out(1),
            "masks": Out(config.threads).array(config.warps),
            **dict.fromkeys(("live", "runnable", "resolved", "resumed", "squashing"), Out(config.warps)),
            "redirect": Out(Redirect(config)), "next_path": Out(NextPath(config)),
            "busy_units": Out(len(units_of(config))), "missing": Out(1), "replaying": Out(1),
            "paused": Out(config.warps),
        })  # fmt: skip


class Slice(wiring.Component):
    """Issues one instruction a cycle. It has its warps' front end and registers, and an ALU for each lane.

        fetch -> issue -> operands -+-> ALU -----------------------------------+-> write-back
                                    +-> `r`, to the shared pipes               |
                                                    `shared`, `fpu` and `slow` +

    `issued` has the bit of the Unit of its instruction in stage A. If `x` is empty, `stall` says why.
    """

    def __init__(self, warps: SliceWarps, scheduler: Scheduler | None = None) -> None:
        self._warps, self._scheduler, config = warps, scheduler, warps.core
        super().__init__({
            "state": In(CoreState(config)),
            "cache": Out(Lookup()),
            "bid": Out(Bid()),
            "issued": Out(len(units_of(config))),
            "r": Out(Reading(config)),
            "x": Out(InFlight(config)),
            "less": Out(config.threads),
            "equal": Out(config.threads),
            "shared": In(SharedResults(config)),
            "fpu": In(FloatResult(config)),
            "integer_port_reserved": In(1),
            "slow": In(SlowResult(config)).array(len(FILES)),
            "accepted": Out(len(FILES)),
            "writes": Out(RegisterWrite(config)).array(len(FILES)),
            "written": Out(32).array(config.threads),
            "takes_sp": Out(1),
            "fetched": Out(1),
            "stall": Out(Counter),
            "stall_pc": Out(PC_BITS),
            "busy": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        warps, state = self._warps, self.state
        m.submodules.fetch = fetch = Fetch(warps.config)
        m.submodules.issue = issue = Issue(warps.config, self._scheduler)
        m.submodules.operands = operands = Operands(warps)
        m.submodules.execute = execute = ExecuteStage(warps.core)
        m.submodules.integer = integer = IntegerUnit(warps.core)
        m.submodules.writeback = writeback = Writeback(warps)
        m.submodules.stalls = stalls = StallAnalysis(warps.config)

        # Down the pipeline.
        connect(m, fetch.cache, flipped(self.cache))
        connect(m, fetch.decoded, issue.decoded)
        connect(m, issue.bid, flipped(self.bid))
        connect(m, issue.slot, operands.slot, stalls.slot)
        connect(m, operands.r, execute.r, flipped(self.r))
        show(m, operands.r, integer.r, writeback.r)
        connect(m, execute.x, integer.x)
        show(m, execute.x, writeback.x, self.x)
        m.d.comb += [
            self.issued.eq(issue.slot.units),
            self.less.eq(integer.less),
            self.equal.eq(integer.equal),
            execute.squashing.eq(state.squashing),
            execute.cancel.eq(state.cancel),
        ]

        self._connect_results(m, issue, operands, integer, writeback)
        self._follow_warps(m, fetch, issue, operands)
        self._hold_back_issue(m, issue, writeback)
        self._explain_stalls(m, fetch, issue, stalls)
        m.d.comb += self.busy.eq(fetch.busy | issue.slot.valid | operands.r.valid | writeback.busy)
        return m

    def _connect_results(
        self, m: Module, issue: Issue, operands: Operands, integer: IntegerUnit, writeback: Writeback
    ) -> None:
        connect(m, flipped(self.shared), integer.shared)
        connect(m, flipped(self.fpu), writeback.fpu)
        for file, port in ((INTEGER, operands.integer_write), (FLOAT, operands.float_write)):
            connect(m, flipped(self.slow[file]), writeback.slow[file])
            connect(m, writeback.writes[file], port, flipped(self.writes[file]))
            connect(m, writeback.releases[file], issue.releases[file])
        for ports, values in (
            (operands.fresh, integer.fresh),
            (operands.writing, integer.results),
            (self.written, operands.written),
            (writeback.results, integer.results),
            (writeback.products, self.shared.products),
        ):
            m.d.comb += [port.eq(value) for port, value in zip(ports, values, strict=True)]
        m.d.comb += [
            writeback.mask.eq(integer.write_mask),
            writeback.sp_is_taken.eq(self.state.sp_is_taken),
            self.takes_sp.eq(writeback.takes_sp),
            self.accepted.eq(writeback.accepted),
        ]

    def _follow_warps(self, m: Module, fetch: Fetch, issue: Issue, operands: Operands) -> None:
        """Picks this slice's share out of what happens to the core's warps."""
        warps, state, own = self._warps, self.state, self._warps.own
        redirect, path = state.redirect, state.next_path
        m.d.comb += [
            fetch.redirect.warps.eq(own(redirect.warps)),
            fetch.redirect.pc.eq(redirect.pc),
            fetch.redirect.restart.eq(redirect.restart),
            fetch.next_path.exists.eq(own(path.exists)),
            fetch.next_path.write.eq(path.write & warps.includes(path.warp)),
            fetch.next_path.warp.eq(warps.inner(path.warp)),
            fetch.next_path.pc.eq(path.pc),
            fetch.resolved.eq(own(state.resolved)),
            fetch.halt.eq(state.halted),
            issue.paused.eq(own(state.paused)),
            issue.flushed.eq(own(redirect.warps)),
            issue.resolved.eq(own(state.resolved)),
            issue.resumed.eq(own(state.resumed)),
            issue.squashing.eq(own(state.squashing)),
            *(port.eq(mask) for port, mask in zip(operands.masks, own(state.masks), strict=True)),
        ]

    def _hold_back_issue(self, m: Module, issue: Issue, writeback: Writeback) -> None:
        """Leaves a write port free when the FPU has reserved it, or a slow result has waited too long."""
        starved = writeback.starved
        no_port: dict[Unit, Value] = {
            **dict.fromkeys(FIXED_INTEGER_UNITS, self.integer_port_reserved | starved[INTEGER]),
            **dict.fromkeys((Unit.FPU, Unit.MATRIX), starved[FLOAT]),
            **dict.fromkeys((Unit.FPU_TO_INTEGER, Unit.DOT), starved[INTEGER]),
        }
        m.d.comb += issue.busy_units.eq(
            self.state.busy_units | Cat(no_port.get(unit, Const(0)) for unit in units_of(self._warps.core))
        )

    def _explain_stalls(self, m: Module, fetch: Fetch, issue: Issue, stalls: StallAnalysis) -> None:
        warps, state = self._warps, self.state
        m.d.comb += [
            stalls.running.eq(state.running),
            stalls.halted.eq(state.halted),
            stalls.selected.eq(warps.inner(state.selected)),
            stalls.live.eq(warps.own(state.live)),
            stalls.runnable.eq(warps.own(state.runnable)),
            stalls.missing.eq(state.missing),
            stalls.replaying.eq(state.replaying),
            stalls.fetch_pc.eq(fetch.pc),
            issue.viewed_warp.eq(stalls.viewed_warp),
            fetch.viewed_warp.eq(warps.inner(self.r.warp)),
            self.fetched.eq(fetch.hit),
            self.stall.eq(stalls.cause),
            self.stall_pc.eq(stalls.pc),
        ]
