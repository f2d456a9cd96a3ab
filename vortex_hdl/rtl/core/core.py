"""One SIMT core: the wires between the parts that `units.py` lists.

                  +-> slice 0 (even warps) -+   +-> memory pipe: load-store unit ----------+
    instruction --+                         +---+-> arithmetic pipe: FPU, multiplier, ... -+-> results, back
    cache         +-> slice 1 (odd warps) --+   +-> control pipe: thread mask unit             to the slices
                         ^                                |
                         +---------- warp states <--------+

A slice issues one instruction a cycle, and `issue_width` says how many there are. To follow an instruction,
read `slice.py`, then `pipes.py`, and then the methods of `Core` in their order.
"""

from typing import Any

from amaranth import Cat, Const, Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out, connect, flipped

from ...config import Config, log2
from ..layouts import FIXED_INTEGER_UNITS, FLOAT_UNITS, MATRIX_UNITS, MEMORY_UNITS, units_of
from ..lib.bits import any_of, pick, wire
from ..lib.replicated import Replicated
from ..memory.keeper import Keeping
from ..memory.ports import FillPort, LinePort, Printed, Snoop, Stacks
from ..probes import Probes
from .barriers import GlobalArrival
from .counters import COUNTER_BITS
from .pipes import PipeArbiter
from .slice import CoreState
from .units import Units
from .watching import connect_probes, connect_status
from .writeback import FILES, INTEGER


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


class Core(Replicated):
    """In each cycle, issues up to `issue_width` instructions, each of another warp and to all its lanes."""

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
            **({"probes": Out(Probes(config)), "keeping": In(Keeping())} if probes else {}),
        })  # fmt: skip

    def build(self, platform: Any) -> Module:
        m = Module()
        units = Units(m, self._config, self.keeping if self._has_probes else None)
        state = CoreState(self._config).create(path=("state",))
        self._connect_slices(m, units, state)
        self._hold_back_issue(m, units, state)
        self._connect_arithmetic_pipe(m, units)
        self._connect_memory_pipe(m, units, state)
        self._connect_control_pipe(m, units, state)
        self._connect_results(m, units)
        self._connect_faults(m, units, state)
        self._connect_stack_check(m, units, state)
        self._connect_run(m, units, state)
        if self._has_probes:
            connect_probes(m, self._config, units, self.probes)
        return m

    def _connect_slices(self, m: Module, u: Units, state: Any) -> None:
        """From the instruction cache to the slices, and from those to the pipes."""
        connect(m, u.icache.memory, flipped(self.instructions))
        connect(m, state, *(each.state for each in u.slices))
        for each, lookup, port in zip(u.slices, u.icache.lookups, u.pipes.slices, strict=True):
            connect(m, each.cache, lookup)
            connect(m, each.r, port)
        if len(u.slices) > 1:
            m.submodules.pipe_arbiter = arbiter = PipeArbiter()
            for each, bid in zip(u.slices, arbiter.bids, strict=True):
                connect(m, each.bid, bid)

    def _hold_back_issue(self, m: Module, u: Units, state: Any) -> None:
        """Nothing stalls after issue, so each shared unit says in advance when it has no room."""
        issued = wire(m, any_of(each.issued for each in u.slices), "issued")
        m.d.comb += [unit.issued.eq(issued) for unit in (u.fpu, u.accesses, *u.stations.values())]

        # Branches could keep stage U from the path table for ever.
        paths_waited, paths_starved = Signal(), Signal()
        paths_wait = u.paths.update.valid & ~u.paths.update.ready
        m.d.sync += [paths_waited.eq(paths_wait), paths_starved.eq(paths_wait & paths_waited)]

        busy = {
            **dict.fromkeys(FIXED_INTEGER_UNITS, paths_starved),
            **dict.fromkeys(FLOAT_UNITS, u.fpu.taken),
            **{unit: station.taken for unit, station in u.stations.items()},
            **dict.fromkeys(MEMORY_UNITS, u.accesses.full),
        }
        reservations = u.fpu.reserves_integer_port
        if (matrix := u.matrix) is not None:
            m.d.comb += matrix.issued.eq(issued)
            busy |= dict.fromkeys(FLOAT_UNITS, u.fpu.taken | matrix.fpu_taken)
            busy |= dict.fromkeys(MATRIX_UNITS, matrix.taken)
            reservations |= matrix.reserves_integer_port
        units = units_of(self._config)
        m.d.comb += state.busy_units.eq(Cat(busy.get(unit, Const(0)) | state.halted for unit in units))
        for each, reserved in zip(u.slices, reservations, strict=True):
            m.d.comb += each.integer_port_reserved.eq(reserved)

    def _connect_arithmetic_pipe(self, m: Module, u: Units) -> None:
        connect(m, u.pipes.arithmetic_r, u.integer.r, u.fpu.r, u.csrs.r)
        units = (u.integer, u.fpu, u.csrs, u.faults, *u.stations.values())
        connect(m, u.pipes.arithmetic, *(unit.x for unit in units))
        connect(m, u.fpu.flags, u.csrs.flags[0])
        connect(m, u.slow_results.flags, u.csrs.flags[1])
        m.d.comb += [
            u.pipes.rounding.funct3.eq(u.csrs.funct3),
            u.pipes.rounding.trap.eq(u.csrs.trap),
            u.csrs.warp_instructions.eq(u.instructions.warp_instructions),
            u.csrs.thread_instructions.eq(u.instructions.thread_instructions),
        ]
        if (matrix := u.matrix) is not None:
            connect(m, u.pipes.arithmetic_r, matrix.r)
            connect(m, u.pipes.arithmetic, matrix.x)
            connect(m, u.fpu.result, matrix.fpu)
            m.d.comb += u.pipes.rounding.trap.eq(u.csrs.trap | matrix.trap)

    def _connect_memory_pipe(self, m: Module, u: Units, state: Any) -> None:
        connect(m, u.pipes.memory, u.accesses.x)
        connect(m, u.accesses.accesses, u.load_store.accesses)
        connect(m, u.load_store.memory, flipped(self.data))
        connect(m, flipped(self.snoop), u.load_store.snoop)
        connect(m, u.load_store.console, flipped(self.console))
        connect(m, u.load_store.exit, flipped(self.report.exit))
        m.d.comb += [
            u.accesses.remasked.eq(u.warps.remasked),
            u.load_store.invalidate.eq(self.barrier.release),
            u.load_store.halted.eq(state.halted),
            state.paused.eq(u.load_store.paused),
            state.missing.eq(u.load_store.waiting),
            state.replaying.eq(u.load_store.replaying),
        ]

    def _connect_control_pipe(self, m: Module, u: Units, state: Any) -> None:
        """Warps branch, divide, wait and start, and the news goes back to the slices."""
        x, thread_mask, warps = u.pipes.control, u.thread_mask, u.warps
        connect(m, x, thread_mask.x)
        connect(m, thread_mask.division, u.paths.division)
        connect(m, thread_mask.update, warps.control)
        connect(m, thread_mask.request, warps.request)
        connect(m, u.paths.summary, thread_mask.paths)
        connect(m, u.paths.update, warps.paths)
        connect(m, warps.across, flipped(self.barrier))
        m.d.comb += [
            thread_mask.less.eq(pick(x.warp, [each.less for each in u.slices])),
            thread_mask.equal.eq(pick(x.warp, [each.equal for each in u.slices])),
            thread_mask.atomics.eq(u.accesses.atomics),
            thread_mask.started.eq(warps.started),
            warps.deciding.eq(thread_mask.occupied),
            warps.settled.eq(~u.load_store.busy),
        ]

        # The CSRs hold each warp's mode of reconvergence.
        m.d.comb += [
            thread_mask.automatic.eq(u.csrs.automatic),
            thread_mask.directed.eq(u.csrs.directed),
            u.paths.cleared.eq(u.csrs.made_explicit),
            u.csrs.yielded.eq(u.paths.summary.yielded),
            u.csrs.live.eq(warps.live),
            u.csrs.started.eq(warps.started),
            u.csrs.starter.eq(warps.starter),
        ]

        connect(m, warps.redirect, flipped(state.redirect))
        connect(m, u.paths.next_path, flipped(state.next_path))
        m.d.comb += [
            *(port.eq(mask) for port, mask in zip(state.masks, warps.masks, strict=True)),
            state.live.eq(warps.live),
            state.runnable.eq(warps.runnable),
            state.resolved.eq(thread_mask.resolved),
            state.resumed.eq(thread_mask.resumed | warps.resumed),
            state.squashing.eq(thread_mask.squashing),
            u.pipes.squashing.eq(thread_mask.squashing),
        ]

    def _connect_results(self, m: Module, u: Units) -> None:
        """Every slice sees every result of the shared units, and writes those of its own warps."""
        m.d.comb += [
            u.integer.csr_value.eq(u.csrs.value),
            u.integer.adds_lane.eq(u.csrs.adds_lane),
            u.integer.control_value.eq(u.thread_mask.value),
            u.integer.control_mask.eq(u.thread_mask.write_mask),
        ]
        connect(m, u.integer.results, *(each.shared for each in u.slices))
        connect(m, (u.matrix or u.fpu).result, *(each.fpu for each in u.slices))
        for unit, port in zip((*u.dividers, u.load_store), u.slow_results.units, strict=True):
            connect(m, unit.result, port)
        for file in FILES:
            connect(m, u.slow_results.offers[file], *(each.slow[file] for each in u.slices))
        m.d.comb += u.slow_results.accepted.eq(any_of(each.accepted for each in u.slices))

    def _connect_faults(self, m: Module, u: Units, state: Any) -> None:
        """A fault empties stage X at once, and halts issue a cycle later."""
        faults = u.faults
        connect(m, u.slices[0].writes[INTEGER], faults.write)
        m.d.comb += [
            faults.control.eq(u.thread_mask.fault),
            faults.memory.eq(u.load_store.fault),
            faults.disagreement.eq(u.thread_mask.disagreement),
            faults.disagreement_pc.eq(u.thread_mask.pc),
            state.cancel.eq(faults.record.valid),
            u.pipes.cancel.eq(faults.record.valid),
            u.warps.stop.eq(faults.ended),
            self.report.failed.eq(faults.failed),
        ]
        m.d.sync += state.halted.eq(self.run.halt | faults.record.valid)

    def _connect_stack_check(self, m: Module, u: Units, state: Any) -> None:
        if (check := u.stack_check) is None:
            return
        connect(m, flipped(self.run.stacks), check.stacks)
        connect(m, u.pipes.arithmetic, check.x)
        for each, write, written in zip(u.slices, check.writes, check.written, strict=True):
            connect(m, each.writes[INTEGER], write)
            m.d.comb += [port.eq(word) for port, word in zip(written, each.written, strict=True)]
        m.d.comb += [
            check.core.eq(self.index),
            state.sp_is_taken.eq(any_of(each.takes_sp for each in u.slices)),
            u.faults.stack.eq(check.fault),
        ]

    def _connect_run(self, m: Module, u: Units, state: Any) -> None:
        """To and from the control registers."""
        run = self.run
        connect(m, flipped(run.stacks), u.load_store.stacks)
        m.d.comb += [
            state.running.eq(run.running),
            state.selected.eq(run.selected),
            u.csrs.core.eq(self.index),
            u.csrs.start.eq(run.start),
            u.csrs.argument.eq(run.argument),
            u.csrs.cycles.eq(run.cycles),
            u.warps.start.eq(run.start),
            u.warps.start_address.eq(run.start_address),
            self.report.waiting.eq(u.warps.live.any()),
            self.report.value.eq(connect_status(m, self._config, u, run)),
        ]
        in_x_or_c = Signal(2)
        m.d.sync += in_x_or_c.eq(in_x_or_c << 1 | any_of(each.r.valid for each in u.slices))
        working = (*u.slices, u.fpu, u.matrix, u.load_store, u.paths, u.warps, u.stack_check, *u.dividers)
        m.d.sync += self.report.active.eq(
            run.start
            | u.warps.runnable.any() & ~state.halted
            | in_x_or_c.any()
            | any_of(unit.busy for unit in working if unit is not None)
            | any_of(station.job.valid for station in u.stations.values())
        )
