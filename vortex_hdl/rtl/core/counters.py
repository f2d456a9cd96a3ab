"""Event counters that cost little logic."""

from collections.abc import Sequence
from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, Sizes
from ..lib.bits import count_ones, gate, pick
from ..lib.ram import Ram

COUNTER_BITS = 48


class InstructionCounters(wiring.Component):
    """The two counters that programs can read too. `executing` has each slice's lanes in stage X, if any."""

    def __init__(self, config: Config) -> None:
        super().__init__({
            "executing": In(config.threads).array(Sizes(config).slices),
            "warp_instructions": Out(COUNTER_BITS),
            "thread_instructions": Out(COUNTER_BITS),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        all_lanes = Cat(self.executing)
        warps, lanes = Signal(range(len(self.executing) + 1)), Signal(range(len(all_lanes) + 1))
        m.d.sync += [
            warps.eq(count_ones(Cat(mask.any() for mask in self.executing))),
            lanes.eq(count_ones(all_lanes)),
            self.warp_instructions.eq(self.warp_instructions + warps),
            self.thread_instructions.eq(self.thread_instructions + lanes),
        ]
        return m


class EventCounters(wiring.Component):
    """Counts `events`. Counter n has `sources[n]` bits of them, and adds up those that are set in each cycle.

    `value` follows `selected` within 3 cycles.
    Each counter has a few flip-flops, which are added to its total in a RAM in turn. The totals are exact
    once a whole turn has passed without events.
    """

    def __init__(self, sources: Sequence[int]) -> None:
        self._sources = sources
        super().__init__({
            "events": In(max(sources)).array(len(sources)),
            "selected": In(range(len(sources))),
            "value": Out(COUNTER_BITS),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        count = len(self._sources)
        turn, visited = Signal(range(count)), Signal(count, init=1)
        m.d.sync += [visited.eq(visited.rotate_left(1)), turn.eq(gate(~visited[-1], turn + 1))]
        recent = []
        for index, sources in enumerate(self._sources):
            events = Signal(range(sources + 1), name=f"events{index}")
            recent.append(counter := Signal(range(sources * count + 1), name=f"recent{index}"))
            m.d.sync += [
                events.eq(count_ones(self.events[index][:sources])),
                counter.eq(gate(~visited[index], counter) + events),
            ]

        # The RAM holds nothing during the first turn after a reset.
        first_turn, is_fresh = Signal(init=1), Signal(init=1)
        written, increase = Signal(range(count)), Signal(max(map(len, recent)))
        m.d.sync += [
            first_turn.eq(first_turn & ~visited[-1]),
            is_fresh.eq(first_turn),
            written.eq(turn),
            increase.eq(pick(turn, recent)),
        ]
        m.submodules.totals = totals = Ram(COUNTER_BITS, count)
        total, value = Signal(COUNTER_BITS), Signal(COUNTER_BITS, reset_less=True)
        m.d.comb += [
            totals.read_address.eq(turn),
            total.eq(gate(~is_fresh, totals.read_data) + increase),
            totals.write_enable.eq(1),
            totals.write_address.eq(written),
            totals.write_data.eq(total),
        ]
        m.submodules.copy = copy = Ram(COUNTER_BITS, count)
        m.d.comb += [
            copy.write_enable.eq(1),
            copy.write_address.eq(written),
            copy.write_data.eq(total),
            copy.read_address.eq(self.selected),
            self.value.eq(value),
        ]
        collided = Signal()
        m.d.sync += collided.eq(written == self.selected)
        with m.If(~collided):
            m.d.sync += value.eq(copy.read_data)
        return m
