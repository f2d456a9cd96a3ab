"""Barriers among the warps of a core, and among cores."""

from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, Sizes, log2
from ..lib.bits import count_ones, gate, pick, wire


class GlobalArrival(wiring.Signature):
    """A core whose live warps all wait at global barrier `number`, for `count` cores, until `release`."""

    def __init__(self, config: Config) -> None:
        super().__init__({
            "arrived": Out(1), "number": Out(log2(Sizes(config).barriers)), "count": Out(8), "release": In(1),
        })  # fmt: skip


class Barriers(wiring.Component):
    """A core's barriers. The warp in `arriving`, if any, waits at barrier `number` for `count` arrivals.

    It is among `local_waiters` or `global_waiters` from the next cycle until it is `released`, which for the
    last to arrive at a local barrier is in the same cycle. The core arrives at a global barrier only while
    it is `settled`, with all its stores on their way to memory.
    """

    def __init__(self, config: Config) -> None:
        self._warps = config.warps
        super().__init__({
            "arriving": In(config.warps),
            "number": In(log2(Sizes(config).barriers)),
            "count": In(8),
            "is_global": In(1),
            "live": In(config.warps),
            "settled": In(1),
            "released": Out(config.warps),
            "local_waiters": Out(config.warps),
            "global_waiters": Out(config.warps),
            "across": Out(GlobalArrival(config)),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        across = self.across
        numbers = [Signal.like(self.number, name=f"number{warp}") for warp in range(self._warps)]
        for warp, stored in enumerate(numbers):
            with m.If(self.arriving[warp]):
                m.d.sync += stored.eq(self.number)

        def at(number: Signal) -> Any:
            return Cat(stored == number for stored in numbers)

        newcomer, number, count = Signal(self._warps), Signal.like(self.number), Signal(8)
        is_global = Signal()
        m.d.sync += newcomer.eq(self.arriving)
        with m.If(self.arriving.any()):
            m.d.sync += [number.eq(self.number), count.eq(self.count), is_global.eq(self.is_global)]
            with m.If(self.is_global & (self.count >= 2)):
                m.d.sync += [across.number.eq(self.number), across.count.eq(self.count)]

        met = wire(m, self.local_waiters & at(number), "met")
        with m.If(count < 2):
            m.d.comb += self.released.eq(newcomer)
        with m.Elif(newcomer.any() & ~is_global & (count_ones(met) >= count)):
            m.d.comb += self.released.eq(met)
        with m.If(across.release):
            m.d.comb += self.released.eq(self.global_waiters)

        gathered = (self.global_waiters & at(across.number)) == self.live
        m.d.sync += [
            self.local_waiters.eq(self.local_waiters & ~self.released | gate(~self.is_global, self.arriving)),
            self.global_waiters.eq(
                self.global_waiters & ~self.released | gate(self.is_global, self.arriving)
            ),
            across.arrived.eq(self.live.any() & gathered & self.settled & ~newcomer.any() & ~across.release),
        ]
        return m


class GlobalBarrier(wiring.Component):
    """Looks at each core in turn, and releases those at its barrier once there are enough of them."""

    #: Cycles for each core: a released core must have withdrawn before the next look.
    PERIOD = 4

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({"cores": In(GlobalArrival(config)).array(config.cores)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        cores = self.cores
        time = Signal(range(self.PERIOD * len(cores)))
        turn = time[log2(self.PERIOD) :]
        met, count, released = Signal(len(cores)), Signal(8), Signal(len(cores))
        number = wire(m, pick(turn, [core.number for core in cores]), "number")
        looks = (time[: log2(self.PERIOD)] == 0) & pick(turn, [core.arrived for core in cores])
        m.d.sync += [
            time.eq(time + 1),
            met.eq(gate(looks, Cat(core.arrived & (core.number == number) for core in cores))),
            count.eq(pick(turn, [core.count for core in cores])),
            released.eq(gate(count_ones(met) >= count, met)),
        ]
        m.d.comb += [core.release.eq(released[index]) for index, core in enumerate(cores)]
        return m
