"""Sharing out the write ports of the two register files."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config
from ..bits import any_of, gate, is_one_of, lowest, select, wire
from ..lanes.ports import Destination, Result
from .float_unit import FloatResult
from .issue import Release
from .layouts import FIXED_INTEGER_UNITS, Executing, Flags, RegisterWrite, Unit

#: Cycles that a slow result waits for a free port before issue leaves one for it.
PATIENCE = 4


class Writeback(wiring.Component):
    """Decides in one cycle who writes each file in the next. Index 0 is the integer file, 1 the float file.

    The instruction in X and the FPU cannot wait, and issue keeps them apart. The `slow` units take the cycles
    that are left, one result a cycle, the first of them first. `starved` asks issue for such a cycle.
    `mask` has the lanes in which the instruction in X writes.
    """

    def __init__(self, config: Config, *, slow_units: int) -> None:
        self._config = config
        super().__init__({
            "x": In(Executing(config)),
            "mask": In(config.threads),
            "results": In(32).array(config.threads),
            "products": In(32).array(config.threads),
            "fpu": In(FloatResult(config)),
            "slow": In(Result(config)).array(slow_units),
            "releases": Out(Release(config)).array(2),
            "writes": Out(RegisterWrite(config)).array(2),
            "flags": Out(Flags(config)),
            "starved": Out(2),
            "busy": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        x, fpu, slow = self.x, self.fpu, self.slow
        layout = Destination(self._config)
        fixed = wire(
            m, x.valid & is_one_of(x.needs.unit, *FIXED_INTEGER_UNITS) & x.needs.target.index.any(), "fixed"
        )
        to_float = fpu.destination.register.is_float
        fpu_takes = wire(m, gate(fpu.valid, Cat(~to_float, to_float)), "fpu_takes")
        taken = wire(m, fpu_takes | fixed, "taken")

        offered = wire(m, Cat(unit.valid for unit in slow), "offered")
        floats = wire(m, Cat(unit.destination.register.is_float for unit in slow), "floats")
        wanting = [offered & ~floats, offered & floats]
        granted = lowest(m, gate(~taken[0], wanting[0]) | gate(~taken[1], wanting[1]))
        m.d.comb += [unit.ready.eq(granted[index]) for index, unit in enumerate(slow)]
        slow_destination = layout(
            wire(m, select(granted, [unit.destination for unit in slow]), "destination")
        )
        slow_last = wire(m, select(granted, [unit.last for unit in slow]), "slow_last")
        m.d.sync += [
            self.flags.raised.eq(select(granted, [unit.flags for unit in slow])),
            self.flags.warp.eq(slow_destination.warp),
        ]

        from_slow, from_fpu = Signal(2), Signal(2)
        for file, (release, write) in enumerate(zip(self.releases, self.writes, strict=True)):
            slow_takes = wire(m, (granted & wanting[file]).any(), "slow_takes")
            destination = Signal(layout)
            m.d.comb += destination.eq(Mux(fpu_takes[file], fpu.destination, slow_destination))
            m.d.comb += release.valid.eq(fpu_takes[file] | slow_takes & slow_last)
            if file == 0:
                with m.If(fixed):
                    m.d.comb += destination.eq(Cat(self.mask, x.needs.target, x.warp))
                    m.d.comb += release.valid.eq(x.needs.marks)
            m.d.comb += [release.warp.eq(destination.warp), release.index.eq(destination.register.index)]
            m.d.sync += [
                write.valid.eq((taken[file] | slow_takes) & (destination.register.index.any() | file)),
                write.warp.eq(destination.warp),
                write.register.eq(destination.register.index),
                write.mask.eq(destination.mask),
                write.last.eq(~slow_takes | slow_last),
                from_slow[file].eq(slow_takes),
            ]

            waited = Signal(range(PATIENCE), name=f"waited{file}")
            waits = wanting[file].any() & taken[file]
            m.d.sync += [
                waited.eq(gate(waits, waited + 1)),
                self.starved[file].eq(waits & (waited == PATIENCE - 1)),
            ]

        from_results, from_products = Signal(), Signal()
        m.d.sync += [
            from_fpu.eq(fpu_takes),
            from_results.eq(fixed & (x.needs.unit != Unit.MULTIPLY)),
            from_products.eq(fixed & (x.needs.unit == Unit.MULTIPLY)),
        ]
        for lane in range(self._config.threads):
            slow_data = Signal(32, name=f"slow_data{lane}", reset_less=True)
            m.d.sync += slow_data.eq(select(granted, [unit.data[lane] for unit in slow]))
            choices = (
                gate(from_results, self.results[lane]),
                gate(from_products, self.products[lane]),
                gate(from_fpu[0], fpu.data[lane]),
                gate(from_slow[0], slow_data),
            )
            m.d.comb += [
                self.writes[0].data[lane].eq(any_of(choices)),
                self.writes[1].data[lane].eq(Mux(from_slow[1], slow_data, fpu.data[lane])),
            ]
        m.d.comb += self.busy.eq(self.writes[0].valid | self.writes[1].valid)
        return m
