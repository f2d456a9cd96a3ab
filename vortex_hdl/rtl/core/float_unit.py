"""The FPU lanes, and the record of what is passing through them."""

from typing import Any

from amaranth import Cat, Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, Sizes, log2
from ..lanes.fpu import FpuLane
from ..lanes.ports import Destination
from ..lanes.shared import SharedFpuLane
from ..layouts import Executing, Flags, InFlight, Unit, destination_of, is_stack_pointer
from ..lib.bits import any_of, gate, is_one_of, one_hot, wire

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
    """Takes an instruction every cycle and never stalls; but shared lanes are `taken` for a cycle a pass.

    `issued` has a bit for the Unit of each instruction in stage A. `reserves_integer_port` has a bit for the
    slice, if any, in which an integer instruction issued now would want the write port in the same cycle as
    one of our results. One for `sp` reserves the ports of all slices, which share the stack check.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        self._passes = config.threads // Sizes(config).fpu_lanes
        super().__init__({
            "issued": In(len(Unit)),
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
        layout = Destination(self._config)
        # The lanes are told in stage R, so they also work on an instruction that is then cancelled.
        coming = wire(m, r.valid & is_one_of(r.needs.unit, *_UNITS), "coming")
        starts = wire(m, x.valid & is_one_of(x.needs.unit, *_UNITS), "starts")
        latency, flags = self._own_lanes(m, coming) if self._passes == 1 else self._shared_lanes(m, coming)

        # Entry n of these is the instruction that was in X n cycles ago.
        later = Signal(latency)
        valid = [starts, *later]
        destinations = [layout(wire(m, destination_of(self._config, x), "destination0"))]
        m.d.sync += later.eq(later << 1 | starts)
        for age in range(1, latency + 1):
            destinations.append(Signal(layout, name=f"destination{age}", reset_less=True))
            m.d.sync += destinations[age].eq(destinations[age - 1])

        mask = destinations[latency].mask
        raised = [gate(valid[latency] & mask[thread], bits) for thread, bits in enumerate(flags)]
        m.d.sync += self.flags.raised.eq(any_of(raised))
        m.d.sync += self.flags.warp.eq(gate(valid[latency], destinations[latency].warp))

        rival = latency - 1 - _ISSUE_TO_EXECUTE
        slices = len(self.reserves_integer_port)
        its_slice = one_hot(destinations[rival].warp[: log2(slices)], slices)
        its_slice |= is_stack_pointer(destinations[rival].register).replicate(slices)
        m.d.comb += [
            self.result.valid.eq(valid[latency - 1]),
            self.result.destination.eq(destinations[latency - 1]),
            self.reserves_integer_port.eq(
                gate(valid[rival] & ~destinations[rival].register.is_float, its_slice)
            ),
            self.busy.eq(later.any()),
        ]
        return m

    def _own_lanes(self, m: Module, coming: Value) -> tuple[int, list[Value]]:
        """Returns the lanes' latency, and each thread's flags."""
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
        return FpuLane.LATENCY, flags

    def _shared_lanes(self, m: Module, coming: Value) -> tuple[int, list[Value]]:
        """Likewise. Each lane serves threads that are neighbours."""
        x, passes = self.x, self._passes
        arrives, recent = Signal(), Signal(passes - 2)
        issued = any_of(self.issued[unit.value] for unit in _UNITS)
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
        return lanes[0].latency, [bits for lane in lanes for bits in lane.flags]
