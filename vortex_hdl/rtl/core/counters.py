"""Event counters that cost little logic."""

from typing import Any

from amaranth import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..lib.bits import gate, pick
from ..lib.ram import Ram

COUNTER_BITS = 48


class EventCounters(wiring.Component):
    """Counts the cycles in which each bit of `events` is set. `value` follows `selected` within 3 cycles.

    Each event has a few flip-flops, which are added to its total in a RAM in turn. The totals are exact
    once a whole turn has passed without events.
    """

    def __init__(self, count: int) -> None:
        self._count = count
        super().__init__({"events": In(count), "selected": In(range(count)), "value": Out(COUNTER_BITS)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        count = self._count
        events, turn, visited = Signal(count), Signal(range(count)), Signal(count, init=1)
        recent = [Signal(range(count + 1), name=f"recent{index}") for index in range(count)]
        m.d.sync += [
            events.eq(self.events),
            visited.eq(visited.rotate_left(1)),
            turn.eq(gate(~visited[-1], turn + 1)),
        ]
        for index, counter in enumerate(recent):
            m.d.sync += counter.eq(gate(~visited[index], counter) + events[index])

        # The RAM holds nothing during the first turn after a reset.
        first_turn, is_fresh = Signal(init=1), Signal(init=1)
        written, increase = Signal(range(count)), Signal(range(count + 1))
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
