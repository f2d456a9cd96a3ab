"""Keeps the caches' lines from one run to the next. Only a simulation's GPU has this logic."""

from typing import Any

from amaranth import Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out


class KeeperPort(wiring.Signature):
    """While `keep` is high, a reset leaves the caches' lines valid. An `eviction` is the address of a line
    that every cache is to lose; it waits until the GPU is idle."""

    def __init__(self) -> None:
        super().__init__({"keep": Out(1), "eviction": Out(stream.Signature(32))})


class Keeping(wiring.Signature):
    """What every cache is told. It looks `address` up while `evicts` is high, and with `drops` loses it."""

    def __init__(self) -> None:
        super().__init__({"keep": Out(1), "address": Out(32), "evicts": Out(1), "drops": Out(1)})


class CacheKeeper(wiring.Component):
    """Holds each eviction before the caches for the three cycles of a lookup. They must be `idle`."""

    port: In(KeeperPort())
    idle: In(1)
    caches: Out(Keeping())

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        eviction, caches, stage = self.port.eviction, self.caches, Signal(3)
        m.d.sync += stage.eq(stage << 1 | eviction.valid & self.idle & ~stage.any())
        with m.If(eviction.valid):
            m.d.sync += caches.address.eq(eviction.payload)
        m.d.comb += [
            caches.keep.eq(self.port.keep),
            caches.evicts.eq(stage.any()),
            caches.drops.eq(stage[-1]),
            eviction.ready.eq(stage[-1]),
        ]
        return m


def lend_for_evictions(m: Module, tags: Any, keeping: Any) -> None:
    """Overrides what an idle cache has driven onto its `Tags`, and so must come last in its module."""
    with m.If(keeping.evicts):
        m.d.comb += [
            tags.next_address.eq(keeping.address),
            tags.address.eq(keeping.address),
            tags.cached.eq(1),
            tags.may_drop.eq(1),
            tags.drop.eq(keeping.drops & tags.hit),
        ]
