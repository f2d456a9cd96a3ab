"""The stacks of explicit divergence."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, Sizes, log2
from ..layouts import PC_BITS
from ..lib.bits import pick
from ..lib.ram import Ram


class IpdomStack(wiring.Component):
    """Every warp's IPDOM stack. `depth` is that of `warp`, and the other ports act on it a cycle later.

    `push` runs the lanes of `first`, and leaves the rest of `mask` to resume at `pc`. `step` gives those
    lanes their turn if they have not had it, and then `jumps`; otherwise it pops the entry. Either way the
    warp goes on with `next_mask`. A warp acts at most every other cycle. Warps in `emptied` start afresh.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        self._entries = Sizes(config).ipdom_depth
        super().__init__({
            "warp": In(log2(config.warps)),
            "depth": Out(range(self._entries + 1)),
            "push": In(1),
            "step": In(1),
            "mask": In(config.threads),
            "first": In(config.threads),
            "pc": In(PC_BITS),
            "full": Out(1),
            "empty": Out(1),
            "next_mask": Out(config.threads),
            "jumps": Out(1),
            "resume_pc": Out(PC_BITS),
            "emptied": In(config.warps),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, bits = self._config, log2(self._entries)
        layout = data.StructLayout({"pc": PC_BITS, "original": config.threads, "waiting": config.threads})
        m.submodules.entries = entries = Ram(layout, config.warps * self._entries)
        depths = [Signal.like(self.depth, name=f"depth{warp}") for warp in range(config.warps)]
        warp, depth = Signal.like(self.warp), Signal.like(self.depth)
        m.d.sync += [warp.eq(self.warp), depth.eq(self.depth)]

        top = entries.read_data
        m.d.comb += [
            self.depth.eq(pick(self.warp, depths)),
            entries.read_address.eq(Cat((self.depth - 1)[:bits], self.warp)),
            self.full.eq(depth[-1]),
            self.empty.eq(depth == 0),
            self.jumps.eq(top.waiting.any()),
            self.resume_pc.eq(top.pc),
            self.next_mask.eq(Mux(self.push, self.first, Mux(self.jumps, top.waiting, top.original))),
        ]

        pushes, steps = self.push & ~self.full, self.step & ~self.empty
        m.d.comb += [
            entries.write_enable.eq(pushes | steps),
            entries.write_address.eq(Cat(Mux(self.push, depth, depth - 1)[:bits], warp)),
            entries.write_data.pc.eq(self.pc),
            entries.write_data.original.eq(Mux(self.push, self.mask, top.original)),
            entries.write_data.waiting.eq(Mux(self.push, self.mask & ~self.first, 0)),
        ]
        changes, next_depth = Signal(), Signal.like(depth)
        m.d.comb += [
            changes.eq(pushes | steps & ~self.jumps),
            next_depth.eq(Mux(self.push, depth + 1, depth - 1)),
        ]
        for index, stored in enumerate(depths):
            with m.If(self.emptied[index]):
                m.d.sync += stored.eq(0)
            with m.Elif(changes & (warp == index)):
                m.d.sync += stored.eq(next_depth)
        return m
