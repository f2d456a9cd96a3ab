"""Keeps many warps from thrashing the data cache."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, log2
from ..lib.bits import gate

#: The lines that a lane is taken to work on at once, if it has lines of its own.
_LINES_OF_A_LANE = 4
_LEAST_FAVOURED = 4
#: The first favoured warp gives up its place after this many cycles without an access, or this many in all.
_IDLE_CYCLES, _LONGEST_TURN = 256, 8192
_SCORE_BITS = 8


def favoured_warps(config: Config) -> int:
    """How many warps' lines fit in the cache."""
    lines = config.dcache_bytes // config.line_bytes
    return max(lines // (_LINES_OF_A_LANE * config.threads), _LEAST_FAVOURED)


class Throttle(wiring.Component):
    """Lets only a few neighbouring warps use memory, while it is kept busy by loads whose lanes lie apart.

    Lanes that each walk through lines of their own would otherwise evict those of other warps, before
    these come back for the next word. `scattered` marks the cycles spent on the later passes of a global
    load. The other warps are `paused` only while the unit is `backlogged`, and each is favoured in turn.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({
            "accesses": In(1),
            "warp": In(log2(config.warps)),
            "scattered": In(1),
            "backlogged": In(1),
            "paused": Out(config.warps),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        warps = self._config.warps
        # Its top bit says that most recent cycles were scattered.
        score = Signal(_SCORE_BITS)
        with m.If(Mux(self.scattered, ~score.all(), score.any())):
            m.d.sync += score.eq(score + Mux(self.scattered, 1, -1))

        first, favoured = Signal.like(self.warp), Signal(warps, init=(1 << favoured_warps(self._config)) - 1)
        idle, turn = Signal(range(_IDLE_CYCLES)), Signal(range(_LONGEST_TURN))
        m.d.sync += [idle.eq(gate(~(self.accesses & (self.warp == first)), idle + 1)), turn.eq(turn + 1)]
        with m.If(idle.all() | turn.all()):
            m.d.sync += [first.eq(first + 1), favoured.eq(favoured.rotate_left(1)), idle.eq(0), turn.eq(0)]
        m.d.sync += self.paused.eq(gate(score[-1] & self.backlogged, ~favoured))
        return m
