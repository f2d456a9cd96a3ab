"""Sharing out the write ports of the register files."""

from collections.abc import Sequence
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config
from ..lanes.datapath import delayed
from ..lanes.ports import Destination, Result
from ..layouts import FIXED_INTEGER_UNITS, Flags, InFlight, RegisterWrite, SliceWarps, Unit, is_stack_pointer
from ..lib.bits import any_of, gate, is_one_of, lowest, select, wire
from .float_unit import FloatResult
from .issue import Release

INTEGER, FLOAT = FILES = 0, 1
#: Cycles that a slow result waits for a free port before issue leaves one for it.
PATIENCE = 4


class SlowResult(wiring.Signature):
    """A result that can wait for its write port. The `data` come a cycle after the rest."""

    def __init__(self, config: Config) -> None:
        super().__init__({
            "valid": Out(1), "destination": Out(Destination(config)), "last": Out(1),
            "data": Out(32).array(config.threads),
        })  # fmt: skip


class SlowResults(wiring.Component):
    """Offers one result of the slow `units` for each register file, the first of them first.

    `files` lists those that each unit can write. `accepted` has a bit for each file whose offer is taken.
    The last unit is the load-store unit, which writes both, and whose data are already a cycle behind.
    """

    def __init__(self, config: Config, files: Sequence[Sequence[int]]) -> None:
        self._config, self._files = config, files
        super().__init__({
            "units": In(Result(config)).array(len(files)),
            "offers": Out(SlowResult(config)).array(len(FILES)),
            "accepted": In(len(FILES)),
            "flags": Out(Flags(config)),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        grants = [self._offer(m, file) for file in FILES]
        for number, unit in enumerate(self.units):
            m.d.comb += unit.ready.eq(any_of(grants[file][number] for file in self._files[number]))
        m.d.sync += [
            self.flags.raised.eq(any_of(gate(bit, self.units[n].flags) for n, bit in grants[FLOAT].items())),
            self.flags.warp.eq(self.offers[FLOAT].destination.warp),
        ]
        return m

    def _offer(self, m: Module, file: int) -> dict[int, Value]:
        """Returns whether each unit that can write the file is granted it, by the unit's number."""
        offer = self.offers[file]
        numbers = [number for number, files in enumerate(self._files) if file in files]
        units = [self.units[number] for number in numbers]
        wanting = Cat(
            unit.valid & (len(self._files[number]) == 1 or unit.destination.register.is_float == file)
            for number, unit in zip(numbers, units, strict=True)
        )
        first = lowest(m, wanting)
        m.d.comb += [
            offer.valid.eq(wanting.any()),
            offer.destination.eq(select(first, [unit.destination for unit in units])),
            offer.last.eq(select(first, [unit.last for unit in units])),
        ]
        # The grant comes too late to reach every lane, so the data are taken whether or not they are used.
        *dividers, loads = units
        from_load = delayed(m, f"from_load{file}", first[-1])
        for lane in range(self._config.threads):
            word = dividers[-1].data[lane]
            for index in reversed(range(len(dividers) - 1)):
                word = Mux(wanting[index], dividers[index].data[lane], word)
            held = delayed(m, f"slow{file}_{lane}", word)
            m.d.comb += offer.data[lane].eq(Mux(from_load, loads.data[lane], held))
        return {number: bit & self.accepted[file] for number, bit in zip(numbers, first, strict=True)}


class Writeback(wiring.Component):
    """Decides in one cycle who writes each of a slice's two register files in the next.

    The instruction in X and the FPU cannot wait, and issue keeps them apart. The `slow` results are
    `accepted` in the cycles that are left, and `starved` asks issue for such a cycle. `mask` has the lanes in
    which the instruction in X writes.

    The slices share the stack check, so only one may write `sp` at a time. Each says that it `takes_sp` with
    a result that cannot wait, and a slow one waits while `sp_is_taken` by any.
    """

    def __init__(self, warps: SliceWarps) -> None:
        self._warps, config = warps, warps.core
        super().__init__({
            "r": In(InFlight(config)),
            "x": In(InFlight(config)),
            "mask": In(config.threads),
            "results": In(32).array(config.threads),
            "products": In(32).array(config.threads),
            "fpu": In(FloatResult(config)),
            "slow": In(SlowResult(config)).array(len(FILES)),
            "accepted": Out(len(FILES)),
            "releases": Out(Release(warps.config)).array(len(FILES)),
            "writes": Out(RegisterWrite(config)).array(len(FILES)),
            "takes_sp": Out(1),
            "sp_is_taken": In(1),
            "starved": Out(len(FILES)),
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
        integers, floats = self._share(m, INTEGER, fixed), self._share(m, FLOAT, None)
        for lane in range(self._warps.core.threads):
            other = Mux(from_results, self.results[lane], integers[lane])
            m.d.comb += [
                self.writes[INTEGER].data[lane].eq(Mux(from_products, self.products[lane], other)),
                self.writes[FLOAT].data[lane].eq(floats[lane]),
            ]
        m.d.comb += self.busy.eq(any_of(write.valid for write in self.writes))
        return m

    def _share(self, m: Module, file: int, fixed: Signal | None) -> list[Value]:
        """Gives out one file's port. Returns the data that the FPU or a slow unit writes, if one does."""
        warps, x, fpu, slow = self._warps, self.x, self.fpu, self.slow[file]
        release, write = self.releases[file], self.writes[file]
        fpu_has = fpu.valid & warps.includes(fpu.destination.warp)
        fpu_takes = wire(m, fpu_has & (fpu.destination.register.is_float == file), "fpu_takes")
        taken = wire(m, fpu_takes if fixed is None else fpu_takes | fixed, "taken")
        if fixed is not None:
            register = Mux(fixed, x.needs.target, fpu.destination.register)
            m.d.comb += self.takes_sp.eq(taken & is_stack_pointer(register))
            kept_out = self.sp_is_taken & is_stack_pointer(slow.destination.register)
        else:
            kept_out = Const(0)
        offered = wire(m, slow.valid & warps.includes(slow.destination.warp), "offered")

        destination = Signal(Destination(warps.core))
        last = wire(m, taken | slow.last, "last")
        writes = wire(m, fpu_takes | self.accepted[file], "writes")
        m.d.comb += [
            self.accepted[file].eq(offered & ~taken & ~kept_out),
            destination.eq(Mux(fpu_takes, fpu.destination, slow.destination)),
            release.valid.eq(writes & last),
            release.warp.eq(warps.inner(destination.warp)),
            release.index.eq(destination.register.index),
        ]
        from_fpu, warp = Signal(), Signal.like(release.warp)
        m.d.sync += [
            write.valid.eq(writes & (destination.register.index.any() | (file == FLOAT))),
            warp.eq(release.warp),
            write.register.eq(destination.register.index),
            write.mask.eq(destination.mask),
            write.last.eq(last),
            from_fpu.eq(fpu_takes),
        ]
        m.d.comb += write.warp.eq(warps.outer(warp))
        if fixed is not None:
            with m.If(fixed):
                m.d.comb += [
                    destination.mask.eq(self.mask),
                    destination.register.eq(x.needs.target),
                    destination.warp.eq(x.warp),
                    release.valid.eq(x.valid & x.needs.marks),
                ]
                m.d.sync += write.valid.eq(x.valid)

        waited = Signal(range(PATIENCE), name=f"waited{file}")
        waits = offered & taken
        m.d.sync += [
            waited.eq(gate(waits, waited + 1)),
            self.starved[file].eq(waits & (waited == PATIENCE - 1)),
        ]
        return [Mux(from_fpu, *words) for words in zip(fpu.data, slow.data, strict=True)]
