"""Units with fewer lanes than a warp has threads. They take its threads in passes, the lowest first."""

from collections.abc import Callable
from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.hdl import ShapeLike
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config
from ...isa.instructions import FpuOp
from ..lib.bits import gate, pick
from .datapath import delayed, register
from .fpu import FpuLane
from .ports import divider_ports


class SharedFpuLane(wiring.Component):
    """One `FpuLane` for several threads. It takes an instruction every `threads` cycles, and never stalls.

    All inputs belong to the cycle with `start`. All results and flags follow it by `latency_for` cycles.
    """

    def __init__(self, threads: int) -> None:
        self._threads = threads
        super().__init__({
            "start": In(1),
            "mask": In(threads),
            "operation": In(FpuOp),
            "rounding": In(3),
            "a": In(32).array(threads),
            "b": In(32).array(threads),
            "c": In(32).array(threads),
            "results": Out(32).array(threads),
            "flags": Out(5).array(threads),
        })  # fmt: skip

    @staticmethod
    def latency_for(threads: int) -> int:
        return FpuLane.LATENCY + threads

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.lane = lane = FpuLane()
        waiting = Signal(self._threads - 1)
        mask = Mux(self.start, self.mask, waiting)
        m.d.sync += waiting.eq(mask[1:])
        operation = register(m, "held_operation", self.operation, self.start)
        m.d.comb += [
            lane.valid.eq(mask[0]),
            lane.operation.eq(Mux(self.start, self.operation, operation)),
            lane.rounding.eq(register(m, "held_rounding", self.rounding, self.start)),
        ]
        for name in "abc":
            *earlier, last = getattr(self, name)
            queued = register(m, f"queued_{name}", last, self.start)
            for operand in reversed(earlier):
                queued = delayed(m, f"queued_{name}", Mux(self.start, operand, queued))
            m.d.comb += getattr(lane, name).eq(queued)

        for ports, value in ((self.results, lane.result), (self.flags, lane.flags)):
            m.d.comb += ports[-1].eq(value)
            for port in reversed(ports[:-1]):
                value = delayed(m, "early", value)
                m.d.comb += port.eq(value)
        return m


class SharedDivider(wiring.Component):
    """A divider of `lanes` lanes with the ports of a warp-wide one. Each pass gives a part of the result."""

    def __init__(
        self, config: Config, kind: Callable[[Config], Any], operation: ShapeLike, lanes: int
    ) -> None:
        self._unit = kind(config.replace(threads=lanes))
        self._lanes, self._passes = lanes, config.threads // lanes
        super().__init__(divider_ports(config, operation))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.unit = unit = self._unit
        self._divide_job(m, unit.job)
        self._widen_result(m, unit.result)
        m.d.comb += self.busy.eq(unit.busy)
        return m

    def _divide_job(self, m: Module, part: Any) -> None:
        job, lanes = self.job, self._lanes
        turn = self._count(m, "job_turn", part)
        m.d.comb += [
            part.valid.eq(job.valid),
            job.ready.eq(part.ready & turn.all()),
            part.destination.mask.eq(job.destination.mask.word_select(turn, lanes)),
            part.destination.register.eq(job.destination.register),
            part.destination.warp.eq(job.destination.warp),
            part.operation.eq(job.operation),
            part.rounding.eq(job.rounding),
        ]
        for lane in range(lanes):
            m.d.comb += [
                part.a[lane].eq(pick(turn, job.a[lane::lanes])),
                part.b[lane].eq(pick(turn, job.b[lane::lanes])),
            ]

    def _widen_result(self, m: Module, part: Any) -> None:
        result = self.result
        turn = self._count(m, "result_turn", part)
        masks = (gate(turn == number, part.destination.mask) for number in range(self._passes))
        m.d.comb += [
            result.valid.eq(part.valid),
            part.ready.eq(result.ready),
            result.destination.mask.eq(Cat(masks)),
            result.destination.register.eq(part.destination.register),
            result.destination.warp.eq(part.destination.warp),
            result.last.eq(turn.all()),
            result.flags.eq(part.flags),
            *(word.eq(part.data[thread % self._lanes]) for thread, word in enumerate(result.data)),
        ]

    def _count(self, m: Module, name: str, stream: Any) -> Signal:
        turn = Signal(range(self._passes), name=name)
        m.d.sync += turn.eq(turn + (stream.valid & stream.ready))
        return turn
