"""Sharing out the write ports of the two register files."""

from collections.abc import Sequence
from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config
from ..lanes.datapath import delayed
from ..lanes.ports import Destination, Result
from ..layouts import FIXED_INTEGER_UNITS, Executing, Flags, InFlight, RegisterWrite, Unit
from ..lib.bits import any_of, gate, is_one_of, lowest, select, wire
from .float_unit import FloatResult
from .issue import Release

INTEGER, FLOAT = 0, 1
#: Cycles that a slow result waits for a free port before issue leaves one for it.
PATIENCE = 4


class Writeback(wiring.Component):
    """Decides in one cycle who writes each register file in the next.

    The instruction in X and the FPU cannot wait, and issue keeps them apart. The `slow` units take the cycles
    that are left, the first of them first; `files` lists those that each can write, and only the last unit
    may have two. `starved` asks issue for such a cycle. `mask` has the lanes in which the instruction in X
    writes.
    """

    def __init__(self, config: Config, files: Sequence[Sequence[int]]) -> None:
        self._config = config
        self._files = files
        super().__init__({
            "r": In(InFlight(config)),
            "x": In(Executing(config)),
            "mask": In(config.threads),
            "results": In(32).array(config.threads),
            "products": In(32).array(config.threads),
            "fpu": In(FloatResult(config)),
            "slow": In(Result(config)).array(len(files)),
            "releases": Out(Release(config)).array(2),
            "writes": Out(RegisterWrite(config)).array(2),
            "flags": Out(Flags(config)),
            "starved": Out(2),
            "busy": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        r, x = self.r, self.x
        fixed, from_results, from_products = Signal(), Signal(), Signal()
        m.d.sync += [
            fixed.eq(r.valid & is_one_of(r.needs.unit, *FIXED_INTEGER_UNITS) & r.needs.target.index.any()),
            from_results.eq(fixed & (x.needs.unit != Unit.MULTIPLY)),
            from_products.eq(fixed & (x.needs.unit == Unit.MULTIPLY)),
        ]
        grants: list[list[Any]] = [[] for _ in self.slow]
        integers = self._share(m, INTEGER, fixed, grants)
        floats = self._share(m, FLOAT, None, grants)
        m.d.comb += [unit.ready.eq(any_of(bits)) for unit, bits in zip(self.slow, grants, strict=True)]
        for lane in range(self._config.threads):
            other = Mux(from_results, self.results[lane], integers[lane])
            m.d.comb += [
                self.writes[INTEGER].data[lane].eq(Mux(from_products, self.products[lane], other)),
                self.writes[FLOAT].data[lane].eq(floats[lane]),
            ]
        m.d.comb += self.busy.eq(any_of(write.valid for write in self.writes))
        return m

    def _share(self, m: Module, file: int, fixed: Signal | None, grants: list[list[Any]]) -> list[Any]:
        """Gives out one file's port. Returns the data that the FPU or a slow unit writes, if one does."""
        x, fpu, release, write = self.x, self.fpu, self.releases[file], self.writes[file]
        fpu_takes = wire(m, fpu.valid & (fpu.destination.register.is_float == file), "fpu_takes")
        taken = wire(m, fpu_takes if fixed is None else fpu_takes | fixed, "taken")

        numbers = [number for number, files in enumerate(self._files) if file in files]
        units = [self.slow[number] for number in numbers]
        wanting = Cat(
            unit.valid & (len(self._files[number]) == 1 or unit.destination.register.is_float == file)
            for number, unit in zip(numbers, units, strict=True)
        )
        first = lowest(m, wanting)
        granted = wire(m, gate(~taken, first), "granted")
        for number, bit in zip(numbers, granted, strict=True):
            grants[number].append(bit)

        destination = Signal(Destination(self._config))
        last = wire(m, taken | select(first, [unit.last for unit in units]), "last")
        writes = wire(m, fpu_takes | granted.any(), "writes")
        m.d.comb += [
            destination.eq(
                Mux(fpu_takes, fpu.destination, select(first, [unit.destination for unit in units]))
            ),
            release.valid.eq(writes & last),
            release.warp.eq(destination.warp),
            release.index.eq(destination.register.index),
        ]
        from_fpu = Signal()
        m.d.sync += [
            write.valid.eq(writes & (destination.register.index.any() | (file == FLOAT))),
            write.warp.eq(destination.warp),
            write.register.eq(destination.register.index),
            write.mask.eq(destination.mask),
            write.last.eq(last),
            from_fpu.eq(fpu_takes),
        ]
        if fixed is None:
            m.d.sync += self.flags.raised.eq(select(granted, [unit.flags for unit in units]))
            m.d.comb += self.flags.warp.eq(write.warp)
        else:
            with m.If(fixed):
                m.d.comb += [
                    destination.eq(Cat(self.mask, x.needs.target, x.warp)),
                    release.valid.eq(x.needs.marks),
                ]
                m.d.sync += write.valid.eq(x.valid & (x.needs.unit != Unit.TRAP))

        waited = Signal(range(PATIENCE), name=f"waited{file}")
        waits = wanting.any() & taken
        m.d.sync += [
            waited.eq(gate(waits, waited + 1)),
            self.starved[file].eq(waits & (waited == PATIENCE - 1)),
        ]

        # The grant comes too late to reach every lane, so the data are taken whether or not they are used.
        words = []
        for lane in range(self._config.threads):
            word = units[-1].data[lane]
            for unit in reversed(units[:-1]):
                word = Mux(unit.valid, unit.data[lane], word)
            words.append(Mux(from_fpu, fpu.data[lane], delayed(m, f"slow{file}_{lane}", word)))
        return words
