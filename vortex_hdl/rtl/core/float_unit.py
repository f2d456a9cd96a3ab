"""The FPU lanes, and the record of what is passing through them."""

from typing import Any

from amaranth import Cat, Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, Sizes
from ..lanes.fpu import FpuLane
from ..lanes.ports import Destination
from ..lanes.shared import SharedFpuLane
from ..layouts import FLOAT_UNITS, Executing, Flags, InFlight, units_of
from ..lib.bits import any_of, gate, is_one_of, wire
from .results_in_flight import ResultsInFlight


class FloatResult(wiring.Signature):
    """A result that cannot wait. `valid` and `destination` come a cycle before the `data`."""

    def __init__(self, config: Config) -> None:
        super().__init__({
            "valid": Out(1), "destination": Out(Destination(config)), "data": Out(32).array(config.threads),
        })  # fmt: skip


class FloatUnit(wiring.Component):
    """Takes an instruction every cycle and never stalls; but shared lanes are `taken` for a cycle a pass.

    `issued` has a bit for the Unit of each instruction in stage A. `ResultsInFlight` explains
    `reserves_integer_port`. A result follows its instruction's stage X by `latency` cycles.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        self._passes = config.threads // Sizes(config).fpu_lanes
        self.latency = FpuLane.LATENCY if self._passes == 1 else SharedFpuLane.latency_for(self._passes)
        super().__init__({
            "issued": In(len(units_of(config))),
            "r": In(InFlight(config)),
            "x": In(Executing(config)),
            "result": Out(FloatResult(config)),
            "flags": Out(Flags(config)),
            "reserves_integer_port": Out(Sizes(config).slices),
            "taken": Out(1),
            "busy": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        r, x = self.r, self.x
        # The lanes are told in stage R, so they also work on an instruction that is then cancelled.
        coming = wire(m, r.valid & is_one_of(r.needs.unit, *FLOAT_UNITS), "coming")
        starts, latency = x.valid & is_one_of(x.needs.unit, *FLOAT_UNITS), self.latency
        flags = self._own_lanes(m, coming) if self._passes == 1 else self._shared_lanes(m, coming)
        flight = ResultsInFlight(m, self._config, x, starts, latency)

        done, written = flight.at(latency)
        raised = [gate(done & written.mask[thread], bits) for thread, bits in enumerate(flags)]
        m.d.sync += self.flags.raised.eq(any_of(raised))
        m.d.sync += self.flags.warp.eq(gate(done, written.warp))

        arriving, destination = flight.at(latency - 1)
        m.d.comb += [
            self.result.valid.eq(arriving),
            self.result.destination.eq(destination),
            self.reserves_integer_port.eq(flight.reserves_integer_port),
            self.busy.eq(flight.busy),
        ]
        return m

    def _own_lanes(self, m: Module, coming: Value) -> list[Value]:
        """Returns each thread's flags."""
        r, x, flags = self.r, self.x, []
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
            flags.append(lane.flags)
        return flags

    def _shared_lanes(self, m: Module, coming: Value) -> list[Value]:
        """Likewise. Each lane serves threads that are neighbours."""
        x, passes = self.x, self._passes
        arrives, recent = Signal(), Signal(passes - 2)
        issued = any_of(self.issued[unit.value] for unit in FLOAT_UNITS)
        m.d.sync += [arrives.eq(coming), recent.eq(Cat(issued, recent))]
        m.d.comb += self.taken.eq(issued | recent.any())

        lanes = [SharedFpuLane(passes) for _ in range(self._config.threads // passes)]
        for index, lane in enumerate(lanes):
            m.submodules[f"lane{index}"] = lane
            m.d.comb += [
                lane.start.eq(arrives),
                lane.mask.eq(x.mask.word_select(index, passes)),
                lane.operation.eq(x.details.operation),
                lane.rounding.eq(x.details.funct3),
            ]
            for turn, thread in enumerate(range(index * passes, (index + 1) * passes)):
                m.d.comb += [
                    lane.a[turn].eq(x.a[thread]),
                    lane.b[turn].eq(x.b[thread]),
                    lane.c[turn].eq(x.c[thread]),
                    self.result.data[thread].eq(lane.results[turn]),
                ]
        return [bits for lane in lanes for bits in lane.flags]
