"""One SIMT core. `docs/architecture.md` has its block diagram."""

from typing import Any

from amaranth import Cat, Const, Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out, connect, flipped

from ...config import Config, log2
from ...isa.control import Counter
from ...isa.instructions import DivideOp, FloatDivideOp, SquareRootOp
from ..bits import any_of
from ..lanes.divider import Divider
from ..lanes.fpu import FloatDivider, SquareRoot
from ..memory.load_store import LoadStoreUnit, Printed
from ..memory.ports import FillPort, Kind, LinePort, Snoop, Stacks
from ..replicated import Replicated
from .accesses import AccessMaker
from .barriers import GlobalArrival
from .csrs import CsrFile
from .faults import FaultLog
from .fetch import Fetch
from .float_unit import FloatUnit
from .integer_unit import IntegerUnit
from .issue import Issue
from .layouts import FIXED_INTEGER_UNITS, Unit
from .operands import Operands
from .paths import PathTable
from .probes import Probes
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
            "argument": Out(32), "cycles": Out(64), "stacks": Out(Stacks()), "register": Out(8),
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
        config, run, units = self._config, self.run, m.submodules
        units.fetch = fetch = Fetch(config)
        units.issue = issue = Issue(config)
        units.operands = operands = Operands(config)
        units.integer = integer = IntegerUnit(config)
        units.fpu = fpu = FloatUnit(config)
        units.csrs = csrs = CsrFile(config)
        units.accesses = accesses = AccessMaker(config)
        units.load_store = load_store = LoadStoreUnit(config)
        units.writeback = writeback = Writeback(config, _SLOW_FILES)
        units.thread_mask = thread_mask = ThreadMaskUnit(config)
        units.paths = paths = PathTable(config)
        units.warps = warps = WarpStates(config)
        units.stack_check = stack_check = StackCheck(config)
        units.faults = faults = FaultLog(config)
        units.stalls = stalls = StallAnalysis(config)
        units.status = status = CoreStatus(config)
        stations, dividers = [], []
        for index, (unit, kind, operation) in enumerate(_DIVIDERS):
            units[f"{unit.name.lower()}_station"] = station = Station(config, unit, operation)
            units[unit.name.lower()] = divider = kind(config)
            connect(m, station.job, divider.job)
            connect(m, divider.result, writeback.slow[index])
            stations.append(station)
            dividers.append(divider)

        # Down the pipeline.
        connect(m, fetch.decoded, issue.decoded)
        connect(m, issue.slot, *(unit.slot for unit in (operands, accesses, stalls, *stations)))
        connect(m, operands.r, integer.r, csrs.r, writeback.r, stalls.r)
        executing = (integer, fpu, csrs, accesses, writeback, thread_mask, stack_check, faults, *stations)
        connect(m, operands.x, *(unit.x for unit in executing))
        connect(m, accesses.accesses, load_store.accesses)
        connect(m, thread_mask.division, paths.division)
        connect(m, thread_mask.update, warps.control)
        connect(m, thread_mask.request, warps.request)
        connect(m, paths.update, warps.paths)

        # Results.
        connect(m, fpu.result, writeback.fpu)
        connect(m, load_store.result, writeback.slow[-1])
        connect(m, writeback.writes[INTEGER], operands.integer_write, stack_check.write, faults.write)
        connect(m, writeback.writes[FLOAT], operands.float_write)
        connect(m, fpu.flags, csrs.flags[0])
        connect(m, writeback.flags, csrs.flags[1])
        for release, port in zip(writeback.releases, issue.releases, strict=True):
            connect(m, release, port)
        for ports, values in (
            (operands.fresh, integer.fresh),
            (operands.writing, integer.results),
            (writeback.results, integer.results),
            (writeback.products, integer.products),
            (stack_check.written, operands.written),
        ):
            m.d.comb += [port.eq(value) for port, value in zip(ports, values, strict=True)]
        m.d.comb += [
            operands.mask.eq(warps.mask),
            warps.warp.eq(issue.slot.warp),
            operands.funct3.eq(csrs.funct3),
            operands.trap.eq(csrs.trap),
            integer.csr_value.eq(csrs.value),
            integer.adds_lane.eq(csrs.adds_lane),
            integer.control_value.eq(thread_mask.value),
            writeback.mask.eq(thread_mask.write_mask),
            thread_mask.less.eq(integer.less),
            thread_mask.equal.eq(integer.equal),
        ]

        # Back to the front, as warps branch, divide, wait and start.
        connect(m, warps.redirect, fetch.redirect)
        connect(m, paths.next_path, fetch.next_path)
        connect(m, paths.summary, thread_mask.paths)
        m.d.comb += [
            warps.deciding.eq(thread_mask.occupied),
            fetch.resolved.eq(thread_mask.resolved),
            issue.flushed.eq(warps.redirect.warps),
            issue.resumed.eq(thread_mask.resumed | warps.resumed),
            thread_mask.automatic.eq(csrs.automatic),
            thread_mask.started.eq(warps.started),
            paths.cleared.eq(csrs.made_explicit),
            accesses.remasked.eq(warps.remasked),
            csrs.live.eq(warps.live),
            csrs.started.eq(warps.started),
            csrs.starter.eq(warps.starter),
            warps.settled.eq(~load_store.busy),
        ]

        # What issue must leave alone. Branches could keep stage U from the path table for ever.
        halted, paths_waited, paths_starved = Signal(), Signal(), Signal()
        paths_wait = paths.update.valid & ~paths.update.ready
        m.d.sync += [
            halted.eq(run.halt | faults.record.valid),
            paths_waited.eq(paths_wait),
            paths_starved.eq(paths_wait & paths_waited),
        ]
        busy = {
            **dict.fromkeys(
                FIXED_INTEGER_UNITS, fpu.reserves_integer_port | writeback.starved[INTEGER] | paths_starved
            ),
            Unit.FPU: writeback.starved[FLOAT],
            Unit.FPU_TO_INTEGER: writeback.starved[INTEGER],
            **{unit: station.taken for (unit, _, _), station in zip(_DIVIDERS, stations, strict=True)},
            **dict.fromkeys((Unit.MEMORY, Unit.ATOMIC), accesses.full),
        }
        m.d.comb += [
            issue.busy_units.eq(Cat(busy.get(unit, Const(0)) | halted for unit in Unit)),
            fetch.halt.eq(halted),
            load_store.halted.eq(halted),
        ]

        # The rest of the GPU.
        connect(m, fetch.memory, flipped(self.instructions))
        connect(m, load_store.memory, flipped(self.data))
        connect(m, flipped(self.snoop), load_store.snoop)
        connect(m, warps.across, flipped(self.barrier))
        connect(m, load_store.console, flipped(self.console))
        connect(m, load_store.exit, flipped(self.report.exit))
        connect(m, flipped(run.stacks), load_store.stacks, stack_check.stacks)
        in_stages = Signal(2)
        m.d.sync += in_stages.eq(Cat(operands.r.valid, in_stages[0]))
        working = (fetch, fpu, load_store, writeback, paths, warps, stack_check, *dividers)
        m.d.comb += [
            load_store.invalidate.eq(self.barrier.release),
            csrs.core.eq(self.index),
            csrs.start.eq(run.start),
            csrs.argument.eq(run.argument),
            csrs.cycles.eq(run.cycles),
            stack_check.core.eq(self.index),
            warps.start.eq(run.start),
            warps.start_address.eq(run.start_address),
            self.report.waiting.eq(warps.live.any()),
            self.report.failed.eq(faults.failed),
        ]
        m.d.sync += self.report.active.eq(
            run.start
            | warps.runnable.any() & ~halted
            | any_of([issue.slot.valid, operands.r.valid, in_stages.any()])
            | any_of([*(unit.busy for unit in working), *(station.job.valid for station in stations)])
        )

        # Faults, counters and what the host reads.
        connect(m, warps.view, status.view)
        x, events = operands.x, load_store.events
        counted = {
            **{
                cause: run.running & ~x.valid & (stalls.cause == cause)
                for cause in Counter
                if cause.name.startswith("STALL_")
            },
            Counter.ICACHE_HITS: fetch.hit,
            Counter.ICACHE_MISSES: fetch.miss,
            Counter.DCACHE_HITS: events.hit,
            Counter.DCACHE_MISSES: events.miss,
            Counter.DCACHE_STORES: events.store,
            Counter.LOCAL_MEMORY_PASSES: events.local,
            Counter.DCACHE_PREFETCHES: events.prefetch,
            Counter.DIVERGENT_BRANCHES: thread_mask.diverged,
        }
        m.d.comb += [
            faults.control.eq(thread_mask.fault),
            faults.memory.eq(load_store.fault),
            faults.stack.eq(stack_check.fault),
            faults.disagreement.eq(thread_mask.disagreement),
            faults.disagreement_pc.eq(thread_mask.pc),
            operands.cancel.eq(faults.record.valid),
            warps.stop.eq(faults.ended),
            stalls.running.eq(run.running),
            stalls.halted.eq(halted),
            stalls.selected.eq(run.selected),
            stalls.live.eq(warps.live),
            stalls.runnable.eq(warps.runnable),
            stalls.fetch_pc.eq(fetch.pc),
            stalls.missing.eq(load_store.waiting),
            stalls.replaying.eq(load_store.replaying),
            issue.viewed_warp.eq(stalls.viewed_warp),
            fetch.viewed_warp.eq(operands.r.warp),
            status.register.eq(run.register),
            status.selected.eq(run.selected),
            status.events.eq(Cat(counted.get(counter, Const(0)) for counter in Counter)),
            status.instructions[0].eq(csrs.warp_instructions),
            status.instructions[1].eq(csrs.thread_instructions),
            status.fault.eq(faults.record),
            status.global_pointer.eq(faults.global_pointer),
            status.disagreement.eq(faults.first_disagreement),
            status.pc.eq(stalls.pc),
            status.mask.eq(x.mask),
            self.report.value.eq(status.value),
        ]

        if self._has_probes:
            probes, port = self.probes, accesses.accesses
            connect(m, writeback.writes[INTEGER], flipped(probes.integer))
            connect(m, writeback.writes[FLOAT], flipped(probes.float))
            connect(m, load_store.probe, flipped(getattr(probes, "pass")))
            m.d.comb += [
                probes.issue.valid.eq(x.valid),
                probes.issue.warp.eq(x.warp),
                probes.issue.pc.eq(x.details.pc << 2),
                probes.issue.mask.eq(x.mask),
                probes.stall.eq(stalls.cause),
                probes.stall_warp.eq(x.warp),
                probes.stall_pc.eq(stalls.pc << 2),
                probes.access.valid.eq(port.valid & (port.payload.kind != Kind.FENCE)),
                probes.access.warp.eq(x.warp),
                probes.access.mask.eq(x.mask),
                *(
                    probe.eq(value)
                    for probe, value in zip(probes.access.address, port.addresses, strict=True)
                ),
                *(probe.eq(value) for probe, value in zip(probes.access.data, port.operands, strict=True)),
            ]
        return m
