"""Where an instruction waits for a divider."""

from typing import Any

from amaranth import Module, Signal, Value
from amaranth.hdl import ShapeLike
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config
from ..lanes.ports import Job
from ..layouts import Executing, Unit, destination_of, units_of


class Station(wiring.Component):
    """Holds one instruction of `unit` until that takes it, so that the pipeline behind never stalls.

    `issued` has a bit for the Unit of each instruction in stage A. `taken` is high from then until the
    station is free again.
    """

    def __init__(self, config: Config, unit: Unit, operation: ShapeLike) -> None:
        self._config, self._unit = config, unit
        super().__init__({
            "issued": In(len(units_of(config))),
            "x": In(Executing(config)),
            "job": Out(Job(config, operation)),
            "taken": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        x, job = self.x, self.job
        issued, in_r_or_x = self.issued[self._unit.value], Signal(2)
        leaves = job.valid & job.ready
        arrives = x.valid & (x.needs.unit == self._unit)
        m.d.comb += self.taken.eq(issued | in_r_or_x.any() | job.valid)
        m.d.sync += [in_r_or_x.eq(in_r_or_x << 1 | issued), job.valid.eq(job.valid & ~leaves | arrives)]

        fields = [
            (job.destination, destination_of(self._config, x)),
            (job.operation, x.details.operation),
            (job.rounding, x.details.funct3),
            *zip(job.a, x.a, strict=True),
            *zip(job.b, x.b, strict=True),
        ]
        for port, value in fields:
            held = Signal(len(Value.cast(port)), reset_less=True)
            with m.If(arrives):
                m.d.sync += held.eq(value)
            m.d.comb += Value.cast(port).eq(held)
        return m
