"""The rule by which a looping path lets the others of its warp run."""

from typing import Any

from amaranth import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, log2
from ...isa.reconvergence import YIELD_INTERVAL
from ..lib.bits import gate, one_hot, wire
from ..lib.ram import Ram


class LoopWatch(wiring.Component):
    """Counts each warp's back edges, as `docs/divergence.md` defines them.

    `warp` is that of the instruction in stage X. A cycle later, `back_edge` says that it was one, `alone`
    that every runnable lane took it, and `others_yielded` that some lane had yielded. `yields` then says
    whether these lanes must, which those of a `directed` warp never do. `atomics` has the warp that executes
    an atomic. Warps in `started` begin afresh.
    """

    def __init__(self, config: Config) -> None:
        self._warps = config.warps
        super().__init__({
            "warp": In(log2(config.warps)),
            "atomics": In(config.warps),
            "directed": In(config.warps),
            "back_edge": In(1),
            "alone": In(1),
            "others_yielded": In(1),
            "yields": Out(1),
            "started": In(config.warps),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.counts = counts = Ram(range(YIELD_INTERVAL), self._warps, asynchronous=True)
        # A warp whose bit of `counting` is clear has a count of 0, whatever the RAM holds.
        counting, did_atomic = Signal(self._warps), Signal(self._warps)
        x_warps = wire(m, one_hot(self.warp, self._warps), "x_warps")
        x_count = wire(m, gate((counting & x_warps).any(), counts.read_data), "x_count")
        warp, count, due = Signal.like(self.warp), Signal(range(YIELD_INTERVAL)), Signal()
        watched = Signal()
        m.d.sync += [
            watched.eq(~(self.directed & x_warps).any()),
            warp.eq(self.warp),
            count.eq(x_count),
            due.eq((did_atomic & x_warps).any() | (x_count == YIELD_INTERVAL - 1)),
        ]

        looping = wire(m, gate(self.back_edge, one_hot(warp, self._warps)), "looping")
        m.d.comb += [
            counts.read_address.eq(self.warp),
            counts.write_enable.eq(self.back_edge),
            counts.write_address.eq(warp),
            counts.write_data.eq(count + 1),
            self.yields.eq(self.back_edge & watched & ~self.alone & (due | self.others_yielded)),
        ]
        m.d.sync += [
            counting.eq(
                counting & ~looping & ~self.started | gate(watched & ~self.alone & ~self.yields, looping)
            ),
            did_atomic.eq(did_atomic & ~looping & ~self.started | self.atomics),
        ]
        return m
