"""The choice of the line that a miss evicts."""

from typing import Any

from amaranth import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, log2


class RotatingReplacement(wiring.Component):
    """Evicts the ways in turn, with one counter for all sets.

    It behaves much like random replacement: a loop over slightly more than the cache keeps most of its
    lines, where least-recently-used would keep none. `victim` is the way to evict from `set` if that is
    full. `hit` and `allocate` report a use of `way` in that set, and may not affect `victim` in their cycle.
    """

    def __init__(self, config: Config) -> None:
        sets = config.dcache_bytes // config.line_bytes // config.dcache_ways
        super().__init__({
            "set": In(log2(sets)),
            "victim": Out(log2(config.dcache_ways)),
            "hit": In(1),
            "allocate": In(1),
            "way": In(log2(config.dcache_ways)),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        turn = Signal.like(self.victim)
        m.d.comb += self.victim.eq(turn)
        with m.If(self.allocate):
            m.d.sync += turn.eq(turn + 1)
        return m
