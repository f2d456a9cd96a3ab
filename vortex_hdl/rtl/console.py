"""One console for all cores."""

from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ..config import Config
from .lib.bits import above, index_of, next_in_turn, select, wire
from .memory.ports import Printed
from .ports import ConsolePort


class ConsoleMerge(wiring.Component):
    """Takes the cores' bytes in turn, at most one every other cycle. A core waits rather than lose one."""

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({
            "cores": In(stream.Signature(Printed(config))).array(config.cores),
            "console": Out(ConsolePort()),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        console, preferred = self.console, Signal(len(self.cores))
        chosen = next_in_turn(m, Cat(core.valid for core in self.cores), preferred)
        printed = Printed(self._config)(
            wire(m, select(chosen, [core.payload for core in self.cores]), "printed")
        )
        later = above(m, chosen)
        m.d.comb += [core.ready.eq(chosen[index] & ~console.valid) for index, core in enumerate(self.cores)]
        with m.If(console.valid):
            m.d.sync += console.valid.eq(~console.ready)
        with m.Elif(chosen.any()):
            m.d.sync += [console.valid.eq(1), preferred.eq(later), console.core.eq(index_of(chosen))]
            m.d.sync += [
                console.byte.eq(printed.byte),
                console.warp.eq(printed.warp),
                console.lane.eq(printed.lane),
            ]
        return m
