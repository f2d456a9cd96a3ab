"""Stages I and A: choosing an instruction whose operands and unit are free."""

from typing import Any

from amaranth import Cat, Module, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, log2
from ..lanes.datapath import delayed
from ..layouts import CONTROL_BITS, DETAILS, NEEDS, Unit
from ..lib.bits import gate, index_of, one_hot, pick, select, wire
from ..lib.ram import Ram
from ..lib.replicated import Replicated
from ..policy import Scheduler
from .fetch import Decoded
from .instruction_buffer import InstructionBuffer
from .scheduler import WarpScheduler
from .scoreboard import Scoreboard

#: Why a warp cannot issue. `hazards` are the scoreboard's.
OBSTACLE = data.StructLayout({"hazards": 4, "held": 1, "empty": 1})


class Release(wiring.Signature):
    """A register whose result is written in the next cycle."""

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
            "units": Out(len(Unit)),
            "needs": Out(NEEDS),
            "obstacle": Out(OBSTACLE),
            "details": Out(DETAILS),
        })  # fmt: skip


class WarpFront(Replicated):
    """One warp's instruction buffer and scoreboard, and whether it could issue.

    `unit` is that of its next instruction. `needs`, `slot` and `obstacle` describe that a cycle later.
    """

    module_name = "warp_front"

    def __init__(self, config: Config) -> None:
        self._depth = config.instruction_buffer_depth
        super().__init__({
            "push": In(1),
            "pushed": In(NEEDS),
            "push_slot": Out(range(self._depth)),
            "space": Out(4),
            "flush": In(1),
            "resume": In(1),
            "released": In(64),
            "busy_units": In(len(Unit)),
            "wanting": Out(1),
            "ready": Out(1),
            "issue": In(1),
            "unit": Out(Unit),
            "needs": Out(NEEDS),
            "slot": Out(range(self._depth)),
            "obstacle": Out(OBSTACLE),
        })  # fmt: skip

    def build(self, platform: Any) -> Module:
        m = Module()
        m.submodules.buffer = buffer = InstructionBuffer(self._depth)
        m.submodules.scoreboard = scoreboard = Scoreboard()
        held = Signal()
        # Forwarded results are not in the scoreboard, so a drain also waits for stages A, R and X to empty.
        recent = Signal(3)
        needs = Signal(NEEDS, reset_less=True)
        m.d.sync += [
            needs.eq(buffer.head),
            self.slot.eq(buffer.head_slot),
            self.obstacle.eq(Cat(scoreboard.hazards, held, ~buffer.valid)),
            held.eq(held & ~self.resume | self.issue & buffer.head.holds),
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
            scoreboard.released.eq(self.released),
            self.push_slot.eq(buffer.push_slot),
            self.space.eq(buffer.space),
            self.unit.eq(buffer.head.unit),
            self.needs.eq(needs),
            self.wanting.eq(buffer.valid & ~held & ~scoreboard.hazards.any() & ~undrained),
            self.ready.eq(self.wanting & ~self.busy_units.bit_select(buffer.head.unit.as_value(), 1)),
        ]
        return m


class Issue(wiring.Component):
    """Issues one instruction a cycle, from any warp that is ready. Nothing stalls it afterwards.

    `busy_units` has a bit for each Unit that could not take an instruction issued now. A warp that issues
    an instruction that holds it waits for its bit in `resumed`.
    """

    def __init__(self, config: Config, scheduler: Scheduler | None = None) -> None:
        self._config, self._scheduler = config, scheduler
        super().__init__({
            "decoded": In(Decoded(config)),
            "flushed": In(config.warps),
            "resumed": In(config.warps),
            "releases": In(Release(config)).array(2),
            "busy_units": In(len(Unit)),
            "viewed_warp": In(log2(config.warps)),
            "slot": Out(Slot(config)),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, decoded, slot = self._config, self.decoded, self.slot
        m.submodules.scheduler = scheduler = self._scheduler or WarpScheduler(config)
        fronts = [WarpFront(config) for _ in range(config.warps)]
        registers = [wire(m, one_hot(release.index, 32), "released") for release in self.releases]
        for warp, front in enumerate(fronts):
            m.submodules[f"warp{warp}"] = front
            released = (
                gate(release.valid & (release.warp == warp), register)
                for release, register in zip(self.releases, registers, strict=True)
            )
            m.d.comb += [
                front.push.eq(decoded.warps[warp]),
                front.pushed.eq(decoded.needs),
                front.flush.eq(self.flushed[warp]),
                front.resume.eq(self.resumed[warp]),
                front.released.eq(Cat(released)),
                front.busy_units.eq(self.busy_units),
                front.issue.eq(scheduler.grant[warp]),
            ]
        m.d.comb += [
            scheduler.ready.eq(Cat(front.ready for front in fronts)),
            scheduler.wanting.eq(Cat(front.wanting for front in fronts)),
            *(space.eq(Cat(front.space[n] for front in fronts)) for n, space in enumerate(decoded.space)),
        ]

        issues = wire(m, scheduler.ready.any(), "issues")
        claims = [one_hot(front.unit.as_value(), len(Unit)) for front in fronts]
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
