"""Stages I and A: choosing an instruction whose operands and unit are free."""

from typing import Any

from amaranth import Cat, Module, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, log2
from ..lanes.datapath import delayed
from ..layouts import CONTROL_BITS, DETAILS, NEEDS, PIPES, Unit, pipes_of, units_of
from ..lib.bits import gate, index_of, one_hot, pick, select, wire
from ..lib.flip_bits import WIPE, wipe_after_reset
from ..lib.ram import Ram
from ..lib.records import record
from ..lib.replicated import Replicated
from ..policy import Scheduler
from .fetch import Decoded
from .instruction_buffer import InstructionBuffer
from .scheduler import WarpScheduler
from .scoreboard import Scoreboard

#: Why a warp cannot issue. `hazards` are the scoreboard's.
OBSTACLE = data.StructLayout({"hazards": 4, "held": 1, "empty": 1})


class Release(wiring.Signature):
    """A pending register whose result is written in the next cycle."""

    def __init__(self, config: Config) -> None:
        super().__init__({"valid": Out(1), "warp": Out(log2(config.warps)), "index": Out(5)})


class Slot(wiring.Signature):
    """Stage A. A slot that is not `valid` describes the viewed warp, and what keeps it from issuing.

    `units` has the bit of a valid instruction's Unit, early in the cycle. `details` follow in stage R.
    """

    def __init__(self, config: Config) -> None:
        super().__init__({
            "valid": Out(1),
            "warp": Out(log2(config.warps)),
            "units": Out(len(units_of(config))),
            "needs": Out(NEEDS),
            "obstacle": Out(OBSTACLE),
            "details": Out(DETAILS),
        })  # fmt: skip


class WarpFront(Replicated):
    """One warp's instruction buffer and scoreboard, and whether it could issue.

    It is `wanting` if nothing of its own holds it back, and `able` if its unit is free too. `unit` and
    `pipes` are those of its next instruction. `needs`, `slot` and `obstacle` describe that a cycle later.
    """

    module_name = "warp_front"

    def __init__(self, config: Config) -> None:
        self._depth, self._speculates = config.instruction_buffer_depth, config.speculation
        super().__init__({
            "push": In(1),
            "pushed": In(NEEDS),
            "push_slot": Out(range(self._depth)),
            "space": Out(4),
            "flush": In(1),
            "resolve": In(1),
            "resume": In(1),
            "squash": In(1),
            "release": In(2),
            "released": In(5).array(2),
            "wipe": In(WIPE),
            "busy_units": In(len(units_of(config))),
            "wanting": Out(1),
            "able": Out(1),
            "issue": In(1),
            "unit": Out(Unit),
            "pipes": Out(PIPES),
            "needs": Out(NEEDS),
            "slot": Out(range(self._depth)),
            "obstacle": Out(OBSTACLE),
        })  # fmt: skip

    def build(self, platform: Any) -> Module:
        m = Module()
        m.submodules.buffer = buffer = InstructionBuffer(self._depth)
        m.submodules.scoreboard = scoreboard = Scoreboard()
        held = self._hold(m, buffer)
        # Forwarded results are not in the scoreboard, so a drain also waits for stages A, R and X to empty.
        recent = Signal(3)
        needs = Signal(NEEDS, reset_less=True)
        m.d.sync += [
            needs.eq(buffer.head),
            self.slot.eq(buffer.head_slot),
            self.obstacle.eq(record(OBSTACLE, hazards=scoreboard.hazards, held=held, empty=~buffer.valid)),
            recent.eq(recent << 1 | self.issue),
        ]
        undrained = buffer.head.drains & (~scoreboard.empty | recent.any())
        m.d.comb += [
            buffer.push.eq(self.push),
            buffer.pushed.eq(self.pushed),
            buffer.pop.eq(self.issue),
            buffer.flush.eq(self.flush),
            scoreboard.needs.eq(buffer.head),
            scoreboard.issue.eq(self.issue),
            scoreboard.squash.eq(self.squash),
            scoreboard.release.eq(self.release),
            *(port.eq(index) for port, index in zip(scoreboard.released, self.released, strict=True)),
            scoreboard.wipe.eq(self.wipe),
            self.push_slot.eq(buffer.push_slot),
            self.space.eq(buffer.space),
            self.unit.eq(buffer.head.unit),
            self.pipes.eq(pipes_of(buffer.head)),
            self.needs.eq(needs),
            self.wanting.eq(buffer.valid & ~held & ~scoreboard.hazards.any() & ~undrained),
            self.able.eq(self.wanting & ~self.busy_units.bit_select(buffer.head.unit.as_value(), 1)),
        ]
        return m

    def _hold(self, m: Module, buffer: InstructionBuffer) -> Signal:
        """Whether the next instruction must wait until the thread mask unit lets the warp `resume`.

        Past a branch, the warp goes on with what fetch has guessed, up to the next instruction that holds.
        It pauses for one cycle, so that nothing has passed stage R by the time that the branch is decided.
        """
        head, held, branched, ahead = buffer.head, Signal(), Signal(), Signal()
        m.d.sync += held.eq(held & ~self.resume | self.issue & head.holds)
        if self._speculates:
            m.d.sync += [
                branched.eq(self.issue & (head.unit == Unit.BRANCH)),
                ahead.eq(branched | ahead & ~self.resolve),
            ]
        return wire(m, held & (buffer.valid & head.holds | ~ahead), "waits")


class Bid(wiring.Signature):
    """A slice's part in sharing out the pipes, within one cycle.

    It says which pipes its able warps have `wanted`, and which it could `spare`, since it has a warp that
    needs another or none. It is then `barred` from those that go to the other slice.
    """

    def __init__(self) -> None:
        super().__init__({"wanted": Out(PIPES), "spare": Out(PIPES), "barred": In(PIPES)})


class Issue(wiring.Component):
    """Issues one instruction a cycle, from any warp that is ready. Nothing stalls it afterwards.

    `busy_units` has a bit for each Unit that could not take an instruction issued now, and `paused` warps
    issue no load or store. A warp that issues an instruction that holds it waits for its bit in `resumed`;
    the thread mask unit gives that, `resolved` and `squashing`.
    """

    def __init__(self, config: Config, scheduler: Scheduler | None = None) -> None:
        self._config, self._scheduler = config, scheduler
        super().__init__({
            "decoded": In(Decoded(config)),
            "flushed": In(config.warps),
            "resolved": In(config.warps),
            "resumed": In(config.warps),
            "squashing": In(config.warps),
            "bid": Out(Bid()),
            "releases": In(Release(config)).array(2),
            "busy_units": In(len(units_of(config))),
            "paused": In(config.warps),
            "viewed_warp": In(log2(config.warps)),
            "slot": Out(Slot(config)),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, decoded, slot = self._config, self.decoded, self.slot
        m.submodules.scheduler = scheduler = self._scheduler or WarpScheduler(config)
        fronts = [WarpFront(config) for _ in range(config.warps)]
        wipe = wipe_after_reset(m)
        for warp, front in enumerate(fronts):
            m.submodules[f"warp{warp}"] = front
            for file, release in enumerate(self.releases):
                m.d.comb += front.release[file].eq(release.valid & (release.warp == warp))
                m.d.comb += front.released[file].eq(release.index)
            m.d.comb += [
                front.push.eq(decoded.warps[warp]),
                front.pushed.eq(decoded.needs),
                front.flush.eq(self.flushed[warp]),
                front.resolve.eq(self.resolved[warp]),
                front.resume.eq(self.resumed[warp]),
                front.squash.eq(self.squashing[warp]),
                front.wipe.eq(wipe),
                front.busy_units.eq(self.busy_units | self.paused[warp] << Unit.MEMORY.value),
                front.issue.eq(scheduler.grant[warp]),
            ]
        able, pipes = wire(m, Cat(front.able for front in fronts), "able"), [front.pipes for front in fronts]
        barred = Cat((each.as_value() & self.bid.barred.as_value()).any() for each in pipes)
        m.d.comb += [
            self.bid.wanted.eq(select(able, pipes)),
            self.bid.spare.eq(select(able, [~each.as_value() for each in pipes])),
            scheduler.ready.eq(able & ~barred),
            scheduler.wanting.eq(Cat(front.wanting for front in fronts)),
            *(space.eq(Cat(front.space[n] for front in fronts)) for n, space in enumerate(decoded.space)),
        ]

        issues = wire(m, scheduler.ready.any(), "issues")
        claims = [one_hot(front.unit.as_value(), len(slot.units)) for front in fronts]
        m.d.sync += [
            slot.valid.eq(issues),
            slot.warp.eq(index_of(scheduler.grant) | gate(~issues, self.viewed_warp)),
            slot.units.eq(select(scheduler.grant, claims)),
        ]
        head_slot = pick(slot.warp, [front.slot for front in fronts])

        push_slot = select(decoded.warps, [front.push_slot for front in fronts])
        self._keep_details(m, Cat(push_slot, index_of(decoded.warps)), Cat(head_slot, slot.warp))
        m.d.comb += [
            slot.needs.eq(pick(slot.warp, [front.needs for front in fronts])),
            slot.obstacle.eq(pick(slot.warp, [front.obstacle for front in fronts])),
        ]
        return m

    def _keep_details(self, m: Module, pushed_to: Value, read_from: Value) -> None:
        """Details are written a cycle late, which is still a cycle before they can be read."""
        depth = self._config.warps * self._config.instruction_buffer_depth
        pushed, writes = delayed(m, "pushed", self.decoded.details), Signal()
        address, read_address = delayed(m, "pushed_to", pushed_to), wire(m, read_from, "read_from")
        m.d.sync += writes.eq(self.decoded.warps.any())
        # A block RAM would answer too late for the bits that stage R decodes and sends to every lane.
        for name, bits in (("controls", slice(CONTROL_BITS)), ("details", slice(CONTROL_BITS, None))):
            m.submodules[name] = ram = Ram(len(pushed[bits]), depth, early=name == "controls")
            m.d.comb += [
                ram.write_enable.eq(writes),
                ram.write_address.eq(address),
                ram.write_data.eq(pushed[bits]),
                ram.read_address.eq(read_address),
                self.slot.details.as_value()[bits].eq(ram.read_data),
            ]
