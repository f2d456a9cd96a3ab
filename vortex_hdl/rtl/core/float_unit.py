"""The FPU lanes, and the record of what is passing through them."""

from typing import Any

from amaranth import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config
from ..bits import any_of, gate, is_one_of, wire
from ..lanes.fpu import FpuLane
from ..lanes.ports import Destination
from .layouts import Executing, Flags, InFlight, Unit, destination_of

_UNITS = (Unit.FPU, Unit.FPU_TO_INTEGER)
#: Cycles from issue to stage X.
_ISSUE_TO_EXECUTE = 3


class FloatResult(wiring.Signature):
    """A result that cannot wait. `valid` and `destination` come a cycle before the `data`."""

    def __init__(self, config: Config) -> None:
        super().__init__({
            "valid": Out(1), "destination": Out(Destination(config)), "data": Out(32).array(config.threads),
        })  # fmt: skip


class FloatUnit(wiring.Component):
    """Takes an instruction every cycle and never stalls.

    `reserves_integer_port` says that an integer instruction issued now would want the write port in the
    same cycle as one of our results.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({
            "r": In(InFlight(config)),
            "x": In(Executing(config)),
            "result": Out(FloatResult(config)),
            "flags": Out(Flags(config)),
            "reserves_integer_port": Out(1),
            "busy": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        r, x, latency = self.r, self.x, FpuLane.LATENCY
        layout = Destination(self._config)
        # The lanes are told in stage R, so they also work on an instruction that is then cancelled.
        coming = wire(m, r.valid & is_one_of(r.needs.unit, *_UNITS), "coming")
        starts = wire(m, x.valid & is_one_of(x.needs.unit, *_UNITS), "starts")

        # Entry n of these is the instruction that was in X n cycles ago.
        later = Signal(latency)
        valid = [starts, *later]
        destinations = [layout(wire(m, destination_of(x), "destination0"))]
        m.d.sync += later.eq(later << 1 | starts)
        for age in range(1, latency + 1):
            destinations.append(Signal(layout, name=f"destination{age}", reset_less=True))
            m.d.sync += destinations[age].eq(destinations[age - 1])

        raised = []
        for index in range(self._config.threads):
            m.submodules[f"lane{index}"] = lane = FpuLane()
            m.d.comb += [
                lane.valid.eq(coming & r.mask[index]),
                lane.operation.eq(r.details.operation),
                lane.rounding.eq(x.details.funct3),
                lane.a.eq(x.a[index]),
                lane.b.eq(x.b[index]),
                lane.c.eq(x.c[index]),
                self.result.data[index].eq(lane.result),
            ]
            raised.append(gate(valid[latency] & destinations[latency].mask[index], lane.flags))
        m.d.sync += self.flags.raised.eq(any_of(raised))
        m.d.sync += self.flags.warp.eq(gate(valid[latency], destinations[latency].warp))

        rival = latency - 1 - _ISSUE_TO_EXECUTE
        m.d.comb += [
            self.result.valid.eq(valid[latency - 1]),
            self.result.destination.eq(destinations[latency - 1]),
            self.reserves_integer_port.eq(valid[rival] & ~destinations[rival].register.is_float),
            self.busy.eq(later.any()),
        ]
        return m
