"""One SIMT core. `docs/architecture.md` has its block diagram."""

from typing import Any

from amaranth import Cat, Const, Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out, connect, flipped

from ...config import Config, Sizes, log2
from ...isa.control import Counter
from ...isa.instructions import AtomicOp, DivideOp, FloatDivideOp, SquareRootOp
from ..lanes.divider import Divider
from ..lanes.fpu import FloatDivider, SquareRoot
from ..lanes.shared import SharedDivider
from ..layouts import FIXED_INTEGER_UNITS, Unit
from ..lib.bits import any_of
from ..lib.replicated import Replicated
from ..memory.load_store import LoadStoreUnit, Printed
from ..memory.ports import FillPort, Kind, LinePort, Snoop, Stacks
from ..probes import Probes
from ..user_policies import UserPolicies
from .accesses import AccessMaker
from .barriers import GlobalArrival
from .counters import COUNTER_BITS
from .csrs import CsrFile
from .faults import FaultLog
from .fetch import Fetch
from .float_unit import FloatUnit
from .integer_unit import IntegerUnit
from .issue import Issue
from .operands import Operands
from .paths import PathTable
from .stack_check import StackCheck
from .stalls import StallAnalysis
from .station import Station
from .status import CoreStatus
from .thread_mask import ThreadMaskUnit
from .warps import WarpStates
from .writeback import FLOAT, INTEGER, Writeback

_DIVIDERS = (
    (Unit.DIVIDE, Divider, DivideOp),
    (Unit.FLOAT_DIVIDE, FloatDivider, FloatDivideOp),
    (Unit.SQUARE_ROOT, SquareRoot, SquareRootOp),
)
#: The register files that the dividers, and then the load-store unit, write.
_SLOW_FILES = ((INTEGER,), (FLOAT,), (FLOAT,), (INTEGER, FLOAT))


class Run(wiring.Signature):
    """What the control registers tell every core. `start` is a pulse that follows the cores' reset."""

    def __init__(self) -> None:
        super().__init__({
            "start": Out(1), "running": Out(1), "halt": Out(1, init=1), "start_address": Out(32),
            "argument": Out(32), "cycles": Out(COUNTER_BITS), "stacks": Out(Stacks()), "register": Out(8),
            "selected": Out(8),
        })  # fmt: skip


class Report(wiring.Signature):
    """What a core tells the control registers.

    It is `active` while it has work, and `waiting` while any warp is live. `value` answers `register`.
    """

    def __init__(self) -> None:
        super().__init__({
            "active": Out(1), "waiting": Out(1), "failed": Out(1), "value": Out(32),
            "exit": Out(stream.Signature(32, always_ready=True)),
        })  # fmt: skip


class Units:
    """The parts of a core, as submodules of `m`. Each divider is joined to its station."""

    def __init__(self, m: Module, config: Config) -> None:
        policies = UserPolicies.of(config)
        self.policy_events = policies.events()
        m.submodules.fetch = self.fetch = Fetch(config)
        m.submodules.issue = self.issue = Issue(config, policies.scheduler)
        m.submodules.operands = self.operands = Operands(config)
        m.submodules.integer = self.integer = IntegerUnit(config)
        m.submodules.fpu = self.fpu = FloatUnit(config)
        m.submodules.csrs = self.csrs = CsrFile(config)
        m.submodules.accesses = self.accesses = AccessMaker(config)
        m.submodules.load_store = self.load_store = LoadStoreUnit(
            config, policies.replacement, policies.prefetcher
        )
        m.submodules.writeback = self.writeback = Writeback(config, _SLOW_FILES)
        m.submodules.thread_mask = self.thread_mask = ThreadMaskUnit(config)
        m.submodules.paths = self.paths = PathTable(config)
        m.submodules.warps = self.warps = WarpStates(config)
        m.submodules.stack_check = self.stack_check = StackCheck(config)
        m.submodules.faults = self.faults = FaultLog(config)
        m.submodules.stalls = self.stalls = StallAnalysis(config)
        m.submodules.status = self.status = CoreStatus(config, policy_counters=len(self.policy_events))
        self.stations = [Station(config, unit, operation) for unit, _, operation in _DIVIDERS]
        lanes = Sizes(config).divider_lanes
        self.dividers = [
            kind(config) if lanes == config.threads else SharedDivider(config, kind, operation, lanes)
            for _, kind, operation in _DIVIDERS
        ]
        for (unit, _, _), station, divider in zip(_DIVIDERS, self.stations, self.dividers, strict=True):
            m.submodules[f"{unit.name.lower()}_station"] = station
            m.submodules[unit.name.lower()] = divider
            connect(m, station.job, divider.job)


class Core(Replicated):
    """Issues one instruction of one warp in each cycle, to all lanes."""

    module_name = "core"

    def __init__(self, config: Config, *, probes: bool = False) -> None:
        self._config = config
        self._has_probes = probes
        super().__init__({
            "index": In(log2(config.cores)),
            "run": In(Run()),
            "report": Out(Report()),
            "instructions": Out(FillPort(config)),
            "data": Out(LinePort(config)),
            "snoop": In(Snoop(config)),
            "barrier": Out(GlobalArrival(config)),
            "console": Out(stream.Signature(Printed(config))),
            **({"probes": Out(Probes(config))} if probes else {}),
        })  # fmt: skip

    def build(self, platform: Any) -> Module:
        m = Module()
        units, halted = Units(m, self._config), Signal()
        m.d.sync += halted.eq(self.run.halt | units.faults.record.valid)
        self._connect_pipeline(m, units)
        self._connect_results(m, units)
        self._connect_control_flow(m, units)
        self._hold_back_issue(m, units, halted)
        self._connect_ports(m, units, halted)
        self._connect_status(m, units, halted)
        if self._has_probes:
            self._connect_probes(m, units)
        return m

    def _connect_pipeline(self, m: Module, u: Units) -> None:
        connect(m, u.fetch.decoded, u.issue.decoded)
        slotted = (u.operands, u.fpu, u.accesses, u.stalls, *u.stations)
        connect(m, u.issue.slot, *(unit.slot for unit in slotted))
        connect(m, u.operands.r, u.integer.r, u.fpu.r, u.csrs.r, u.writeback.r, u.stalls.r)
        executing = (
            u.integer,
            u.fpu,
            u.csrs,
            u.accesses,
            u.writeback,
            u.thread_mask,
            u.stack_check,
            u.faults,
            *u.stations,
        )
        connect(m, u.operands.x, *(unit.x for unit in executing))
        connect(m, u.accesses.accesses, u.load_store.accesses)
        connect(m, u.thread_mask.division, u.paths.division)
        connect(m, u.thread_mask.update, u.warps.control)
        connect(m, u.thread_mask.request, u.warps.request)
        connect(m, u.paths.update, u.warps.paths)

    def _connect_results(self, m: Module, u: Units) -> None:
        connect(m, u.fpu.result, u.writeback.fpu)
        for unit, port in zip((*u.dividers, u.load_store), u.writeback.slow, strict=True):
            connect(m, unit.result, port)
        connect(m, u.writeback.writes[INTEGER], u.operands.integer_write, u.stack_check.write, u.faults.write)
        connect(m, u.writeback.writes[FLOAT], u.operands.float_write)
        connect(m, u.fpu.flags, u.csrs.flags[0])
        connect(m, u.writeback.flags, u.csrs.flags[1])
        for release, port in zip(u.writeback.releases, u.issue.releases, strict=True):
            connect(m, release, port)
        for ports, values in (
            (u.operands.fresh, u.integer.fresh),
            (u.operands.writing, u.integer.results),
            (u.writeback.results, u.integer.results),
            (u.writeback.products, u.integer.products),
            (u.stack_check.written, u.operands.written),
        ):
            m.d.comb += [port.eq(value) for port, value in zip(ports, values, strict=True)]
        m.d.comb += [
            u.operands.mask.eq(u.warps.mask),
            u.warps.warp.eq(u.issue.slot.warp),
            u.operands.funct3.eq(u.csrs.funct3),
            u.operands.trap.eq(u.csrs.trap),
            u.integer.csr_value.eq(u.csrs.value),
            u.integer.adds_lane.eq(u.csrs.adds_lane),
            u.integer.control_value.eq(u.thread_mask.value),
            u.writeback.mask.eq(u.thread_mask.write_mask),
            u.thread_mask.less.eq(u.integer.less),
            u.thread_mask.equal.eq(u.integer.equal),
        ]

    def _connect_control_flow(self, m: Module, u: Units) -> None:
        """Back to the front of the pipeline, as warps branch, divide, wait and start."""
        connect(m, u.warps.redirect, u.fetch.redirect)
        connect(m, u.paths.next_path, u.fetch.next_path)
        connect(m, u.paths.summary, u.thread_mask.paths)
        m.d.comb += [
            u.warps.deciding.eq(u.thread_mask.occupied),
            u.fetch.resolved.eq(u.thread_mask.resolved),
            u.issue.flushed.eq(u.warps.redirect.warps),
            u.issue.resumed.eq(u.thread_mask.resumed | u.warps.resumed),
            u.thread_mask.automatic.eq(u.csrs.automatic),
            u.thread_mask.directed.eq(u.csrs.directed),
            u.csrs.yielded.eq(u.paths.summary.yielded),
            u.thread_mask.started.eq(u.warps.started),
            u.paths.cleared.eq(u.csrs.made_explicit),
            u.accesses.remasked.eq(u.warps.remasked),
            u.csrs.live.eq(u.warps.live),
            u.csrs.started.eq(u.warps.started),
            u.csrs.starter.eq(u.warps.starter),
            u.warps.settled.eq(~u.load_store.busy),
        ]

    def _hold_back_issue(self, m: Module, u: Units, halted: Signal) -> None:
        # Branches could keep stage U from the path table for ever.
        paths_waited, paths_starved = Signal(), Signal()
        paths_wait = u.paths.update.valid & ~u.paths.update.ready
        m.d.sync += [
            paths_waited.eq(paths_wait),
            paths_starved.eq(paths_wait & paths_waited),
        ]
        busy = {
            **dict.fromkeys(
                FIXED_INTEGER_UNITS,
                u.fpu.reserves_integer_port | u.writeback.starved[INTEGER] | paths_starved,
            ),
            Unit.FPU: u.fpu.taken | u.writeback.starved[FLOAT],
            Unit.FPU_TO_INTEGER: u.fpu.taken | u.writeback.starved[INTEGER],
            **{unit: station.taken for (unit, _, _), station in zip(_DIVIDERS, u.stations, strict=True)},
            **dict.fromkeys((Unit.MEMORY, Unit.ATOMIC), u.accesses.full),
        }
        m.d.comb += [
            u.issue.busy_units.eq(Cat(busy.get(unit, Const(0)) | halted for unit in Unit)),
            u.fetch.halt.eq(halted),
            u.load_store.halted.eq(halted),
        ]

    def _connect_ports(self, m: Module, u: Units, halted: Signal) -> None:
        connect(m, u.fetch.memory, flipped(self.instructions))
        connect(m, u.load_store.memory, flipped(self.data))
        connect(m, flipped(self.snoop), u.load_store.snoop)
        connect(m, u.warps.across, flipped(self.barrier))
        connect(m, u.load_store.console, flipped(self.console))
        connect(m, u.load_store.exit, flipped(self.report.exit))
        connect(m, flipped(self.run.stacks), u.load_store.stacks, u.stack_check.stacks)
        in_stages = Signal(2)
        m.d.sync += in_stages.eq(Cat(u.operands.r.valid, in_stages[0]))
        working = (u.fetch, u.fpu, u.load_store, u.writeback, u.paths, u.warps, u.stack_check, *u.dividers)
        m.d.comb += [
            u.load_store.invalidate.eq(self.barrier.release),
            u.csrs.core.eq(self.index),
            u.csrs.start.eq(self.run.start),
            u.csrs.argument.eq(self.run.argument),
            u.csrs.cycles.eq(self.run.cycles),
            u.stack_check.core.eq(self.index),
            u.warps.start.eq(self.run.start),
            u.warps.start_address.eq(self.run.start_address),
            self.report.waiting.eq(u.warps.live.any()),
            self.report.failed.eq(u.faults.failed),
        ]
        m.d.sync += self.report.active.eq(
            self.run.start
            | u.warps.runnable.any() & ~halted
            | any_of([u.issue.slot.valid, u.operands.r.valid, in_stages.any()])
            | any_of([*(unit.busy for unit in working), *(station.job.valid for station in u.stations)])
        )

    def _connect_status(self, m: Module, u: Units, halted: Signal) -> None:
        """Faults, counters and what the host reads."""
        connect(m, u.warps.view, u.status.view)
        x, events = u.operands.x, u.load_store.events
        counted = {
            **{
                cause: self.run.running & ~x.valid & (u.stalls.cause == cause)
                for cause in Counter
                if cause.name.startswith("STALL_")
            },
            Counter.ICACHE_HITS: u.fetch.hit,
            Counter.ICACHE_MISSES: u.fetch.miss,
            Counter.DCACHE_HITS: events.hit,
            Counter.DCACHE_MISSES: events.miss,
            Counter.DCACHE_STORES: events.store,
            Counter.LOCAL_MEMORY_PASSES: events.local,
            Counter.DCACHE_PREFETCHES: events.prefetch,
            Counter.DIVERGENT_BRANCHES: u.thread_mask.diverged,
        }
        all_events = [counted.get(counter, Const(0)) for counter in Counter]
        all_events += (self.run.running & event for event in u.policy_events)
        m.d.comb += [
            u.faults.control.eq(u.thread_mask.fault),
            u.faults.memory.eq(u.load_store.fault),
            u.faults.stack.eq(u.stack_check.fault),
            u.faults.disagreement.eq(u.thread_mask.disagreement),
            u.faults.disagreement_pc.eq(u.thread_mask.pc),
            u.operands.cancel.eq(u.faults.record.valid),
            u.warps.stop.eq(u.faults.ended),
            u.stalls.running.eq(self.run.running),
            u.stalls.halted.eq(halted),
            u.stalls.selected.eq(self.run.selected),
            u.stalls.live.eq(u.warps.live),
            u.stalls.runnable.eq(u.warps.runnable),
            u.stalls.fetch_pc.eq(u.fetch.pc),
            u.stalls.missing.eq(u.load_store.waiting),
            u.stalls.replaying.eq(u.load_store.replaying),
            u.issue.viewed_warp.eq(u.stalls.viewed_warp),
            u.fetch.viewed_warp.eq(u.operands.r.warp),
            u.status.register.eq(self.run.register),
            u.status.selected.eq(self.run.selected),
            u.status.events.eq(Cat(all_events)),
            u.status.instructions[0].eq(u.csrs.warp_instructions),
            u.status.instructions[1].eq(u.csrs.thread_instructions),
            u.status.fault.eq(u.faults.record),
            u.status.global_pointer.eq(u.faults.global_pointer),
            u.status.disagreement.eq(u.faults.first_disagreement),
            u.status.pc.eq(u.stalls.pc),
            u.status.mask.eq(x.mask),
            self.report.value.eq(u.status.value),
        ]

    def _connect_probes(self, m: Module, u: Units) -> None:
        x = u.operands.x
        probes, port = self.probes, u.accesses.accesses
        updates = (port.payload.kind == Kind.ATOMIC) & (port.payload.atomic != AtomicOp.LR)
        connect(m, u.writeback.writes[INTEGER], flipped(probes.integer))
        connect(m, u.writeback.writes[FLOAT], flipped(probes.float))
        connect(m, u.load_store.probe, flipped(getattr(probes, "pass")))
        m.d.comb += [
            probes.issue.valid.eq(x.valid),
            probes.issue.warp.eq(x.warp),
            probes.issue.pc.eq(x.details.pc << 2),
            probes.issue.mask.eq(x.mask),
            probes.stall.eq(u.stalls.cause),
            probes.stall_warp.eq(x.warp),
            probes.stall_pc.eq(u.stalls.pc << 2),
            probes.access.valid.eq(port.valid & (port.payload.kind != Kind.FENCE)),
            probes.access.warp.eq(x.warp),
            probes.access.mask.eq(x.mask),
            probes.access.stores.eq(port.valid & ((port.payload.kind == Kind.STORE) | updates)),
            probes.access.size.eq(port.payload.size),
            probes.access.pc.eq(port.payload.pc << 2),
            *(probe.eq(value) for probe, value in zip(probes.access.address, port.addresses, strict=True)),
            *(probe.eq(value) for probe, value in zip(probes.access.data, port.operands, strict=True)),
        ]
