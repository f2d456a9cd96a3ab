from random import Random

from tests.rtl.support import drive, simulate
from vortex_hdl import Config
from vortex_hdl.isa.control import COUNTER_CYCLES, SELECT_CYCLES, Counter
from vortex_hdl.rtl.core.counters import EventCounters, InstructionCounters


def test_counts_are_exact_from_never_to_every_cycle():
    count, random = len(Counter), Random(1)
    sources = [1 + index % 2 for index in range(count)]
    counters = EventCounters(sources)

    async def bench(context):
        totals = [0] * count
        for _ in range(300):
            events = [
                sum((random.random() < index / (count - 2)) << bit for bit in range(bits))
                for index, bits in enumerate(sources)
            ]
            totals = [total + event.bit_count() for total, event in zip(totals, events, strict=True)]
            drive(context, counters, events=events)
            await context.tick()
        drive(context, counters, events=[0] * count)
        await context.tick().repeat(COUNTER_CYCLES)
        for index, total in enumerate(totals):
            context.set(counters.selected, index)
            await context.tick().repeat(SELECT_CYCLES)
            assert context.get(counters.value) == total

    simulate(counters, bench)


def test_the_instructions_of_both_slices_are_counted():
    counters = InstructionCounters(Config(threads=4))

    async def bench(context):
        for masks in [0b1111, 0b1111], [0, 0b0101], [0b1000, 0], [0, 0]:
            drive(context, counters, executing=masks)
            await context.tick()
        assert [context.get(counters.warp_instructions), context.get(counters.thread_instructions)] == [4, 11]

    simulate(counters, bench)
