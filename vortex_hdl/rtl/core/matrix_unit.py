"""The matrix unit's quads, and the record of what is passing through them."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, Sizes
from ...isa.control import Cause
from ...isa.instructions import DotOp, MatrixOp
from ...isa.matrix import QUAD
from ..lanes.datapath import delayed
from ..lanes.matrix import MatrixQuad, kind_of
from ..layouts import FLOAT_UNITS, MATRIX_UNITS, Executing, InFlight, Unit, units_of
from ..lib.bits import any_of, gate, is_one_of, pick, wire
from .float_unit import FloatResult
from .results_in_flight import ResultsInFlight


class MatrixUnit(wiring.Component):
    """Takes an instruction every cycle and never stalls. In stage R it gives a `trap` for a divided quad.

    It shares the FPU's way to the register files: `result` has those of `fpu` too. The two never meet there,
    since the quicker unit is not issued to when its result would come with one of the slower's. `taken` and
    `fpu_taken` say so. `issued` and `reserves_integer_port` are as in the FPU.
    """

    def __init__(self, config: Config, fpu_latency: int) -> None:
        self._config, self._fpu_latency = config, fpu_latency
        super().__init__({
            "issued": In(len(units_of(config))),
            "r": In(InFlight(config)),
            "trap": Out(Cause),
            "x": In(Executing(config)),
            "fpu": In(FloatResult(config)),
            "result": Out(FloatResult(config)),
            "reserves_integer_port": Out(Sizes(config).slices),
            "taken": Out(1),
            "fpu_taken": Out(1),
            "busy": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        r, x, fpu = self.r, self.x, self.fpu
        masks = [r.mask.word_select(index, QUAD) for index in range(self._config.threads // QUAD)]
        divided = any_of(mask.any() & ~mask.all() for mask in masks)
        m.d.comb += self.trap.eq(gate((r.needs.unit == Unit.MATRIX) & divided, Cause.DIVIDED_QUAD))

        starts = x.valid & is_one_of(x.needs.unit, *MATRIX_UNITS)
        flight = ResultsInFlight(m, self._config, x, starts, MatrixQuad.LATENCY)
        arriving, destination = flight.at(MatrixQuad.LATENCY - 1)
        arrived = delayed(m, "arrived", arriving)
        words = zip(self.result.data, self._quads(m, masks), fpu.data, strict=True)
        m.d.comb += [
            self.result.valid.eq(arriving | fpu.valid),
            self.result.destination.eq(Mux(arriving, destination, fpu.destination)),
            *(port.eq(Mux(arrived, own, other)) for port, own, other in words),
            self.reserves_integer_port.eq(flight.reserves_integer_port),
            self.busy.eq(flight.busy),
        ]

        lead = MatrixQuad.LATENCY - self._fpu_latency
        if lead:
            slower, quicker_taken = (MATRIX_UNITS, self.fpu_taken) if lead > 0 else (FLOAT_UNITS, self.taken)
            issued, earlier = any_of(self.issued[unit.value] for unit in slower), Signal(abs(lead) - 1)
            m.d.sync += earlier.eq(Cat(issued, earlier))
            m.d.comb += quicker_taken.eq(Cat(issued, earlier)[-1])
        return m

    def _quads(self, m: Module, masks: list[Value]) -> list[Value]:
        """Returns each lane's result. The quads are told in stage R, as the FPU's lanes are."""
        r, x, results = self.r, self.x, []
        coming = wire(m, r.valid & is_one_of(r.needs.unit, *MATRIX_UNITS), "coming")
        matrix, dot = (pick(r.details.operation, [*map(kind_of, each)]) for each in (MatrixOp, DotOp))
        kind = wire(m, Mux(r.needs.unit == Unit.DOT, dot, matrix), "kind")
        for index, mask in enumerate(masks):
            m.submodules[f"quad{index}"] = quad = MatrixQuad()
            m.d.comb += [quad.valid.eq(coming & mask.any()), quad.kind.eq(kind)]
            for lane, thread in enumerate(range(index * QUAD, (index + 1) * QUAD)):
                m.d.comb += [
                    quad.a[lane].eq(x.a[thread]),
                    quad.b[lane].eq(x.b[thread]),
                    quad.c[lane].eq(x.c[thread]),
                ]
            results += quad.results
        return results
