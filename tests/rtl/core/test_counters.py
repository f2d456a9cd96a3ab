from random import Random

from tests.rtl.support import simulate
from vortex_hdl.isa.control import COUNTER_CYCLES, SELECT_CYCLES, Counter
from vortex_hdl.rtl.core.counters import EventCounters


def test_counts_are_exact_from_never_to_every_cycle():
    count, random = len(Counter), Random(1)
    counters = EventCounters(count)

    async def bench(context):
        totals = [0] * count
        for _ in range(300):
            events = [random.random() < index / (count - 1) for index in range(count)]
            totals = [total + event for total, event in zip(totals, events, strict=True)]
            context.set(counters.events, sum(event << index for index, event in enumerate(events)))
            await context.tick()
        context.set(counters.events, 0)
        await context.tick().repeat(COUNTER_CYCLES)
        for index, total in enumerate(totals):
            context.set(counters.selected, index)
            await context.tick().repeat(SELECT_CYCLES)
            assert context.get(counters.value) == total

    simulate(counters, bench)
