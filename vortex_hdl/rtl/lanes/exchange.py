"""Votes and shuffles: the instructions in which lanes see each other's values."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, log2
from ...isa.instructions import ExchangeOp
from ..lib.bits import pick, wire
from ..lib.replicated import Replicated

#: Where a shuffle's distance, clamp and segment mask begin in its second operand.
_CONTROL_FIELDS = (0, 6, 12)


class ShuffleLane(Replicated):
    """Combinational. A lane keeps its own value if the one that it asks for is out of range or inactive."""

    module_name = "shuffle_lane"

    def __init__(self, threads: int) -> None:
        self._bits = log2(threads)
        super().__init__({
            "operation": In(ExchangeOp),
            "lane": In(self._bits),
            "control": In(32),
            "mask": In(threads),
            "values": In(32).array(threads),
            "result": Out(32),
        })  # fmt: skip

    def build(self, platform: Any) -> Module:
        m = Module()
        lane = self.lane
        distance, clamp, segment = (self.control[low : low + self._bits] for low in _CONTROL_FIELDS)
        low = wire(m, lane & segment, "low")
        high = wire(m, low | clamp & ~segment, "high")

        wanted, in_range = Signal(self._bits + 1), Signal()
        m.d.comb += in_range.eq(wanted <= high)
        with m.Switch(self.operation):
            with m.Case(ExchangeOp.UP):
                m.d.comb += [wanted.eq(lane - distance), in_range.eq(~wanted[-1] & (wanted >= low))]
            with m.Case(ExchangeOp.DOWN):
                m.d.comb += wanted.eq(lane + distance)
            with m.Case(ExchangeOp.BUTTERFLY):
                m.d.comb += wanted.eq(lane ^ distance)
            with m.Default():
                m.d.comb += wanted.eq(low | distance & ~segment)
        source = wire(m, Mux(in_range & self.mask.bit_select(wanted[:-1], 1), wanted[:-1], lane), "source")
        m.d.comb += self.result.eq(pick(source, self.values))
        return m


class Exchange(wiring.Component):
    """Combinational. `vote` is the same for every lane; `shuffled` is the result if `is_shuffle`."""

    def __init__(self, config: Config) -> None:
        self._threads = config.threads
        super().__init__({
            "operation": In(ExchangeOp),
            "mask": In(config.threads),
            "a": In(32).array(config.threads),
            "b": In(32).array(config.threads),
            "vote": Out(32),
            "is_shuffle": Out(1),
            "shuffled": Out(32).array(config.threads),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        ballot = wire(m, self.mask & Cat(value[0] for value in self.a), "ballot")
        votes = {
            ExchangeOp.VOTE_ALL: ballot == self.mask,
            ExchangeOp.VOTE_ANY: ballot.any(),
            ExchangeOp.VOTE_UNI: (ballot == self.mask) | ~ballot.any(),
            ExchangeOp.BALLOT: ballot,
        }
        with m.Switch(self.operation):
            for operation, vote in votes.items():
                with m.Case(operation):
                    m.d.comb += self.vote.eq(vote)
            with m.Default():
                m.d.comb += self.is_shuffle.eq(1)

        for index in range(self._threads):
            m.submodules[f"lane{index}"] = lane = ShuffleLane(self._threads)
            m.d.comb += [
                lane.operation.eq(self.operation),
                lane.lane.eq(index),
                lane.control.eq(self.b[index]),
                lane.mask.eq(self.mask),
                *(port.eq(value) for port, value in zip(lane.values, self.a, strict=True)),
                self.shuffled[index].eq(lane.result),
            ]
        return m
