from collections import deque
from random import Random

import pytest

from tests.rtl.memory.models import BASE, SMALL, LineMemory
from tests.rtl.support import drive, get_all, simulate
from vortex_hdl.rtl.memory.icache import InstructionCache


@pytest.mark.parametrize(("prefetched", "width"), [(0, 1), (2, 2)])
def test_a_hit_gives_the_right_word_even_while_lines_are_being_replaced(prefetched, width):
    config, random = SMALL.replace(icache_prefetch_lines=prefetched, issue_width=width), Random(1)
    cache, refused = InstructionCache(config), BASE + 0x40
    memory = LineMemory(config, cache.memory, latency=2, refused=[refused])

    async def bench(context):
        asked, filled, hits, fills = deque(), [], [0] * width, [0] * width
        for _ in range(500):
            ways = [0, config.icache_bytes]
            asked.append([BASE + random.choice(ways) + random.randrange(0, 0x60, 4) for _ in range(width)])
            answered = list(zip(cache.lookups, asked.popleft(), strict=True)) if len(asked) == 3 else []
            for lookup, address in zip(cache.lookups, asked[-1], strict=True):
                context.set(lookup.address, address >> 2)
            for index, (lookup, address) in enumerate(answered):
                hit, word, error = get_all(context, [lookup.hit, lookup.word, lookup.error])
                assert not hit or (word, error) == (memory.bytes.load(address), address & -0x20 == refused)
                hits[index] += hit
                drive(context, lookup, asks=not hit, asked_address=address >> 2)
            for index, (lookup, address) in enumerate(answered):
                if all(get_all(context, [lookup.begins, lookup.chosen])):
                    assert context.get(lookup.asks)
                    filled += [(address & -0x20) + 0x20 * line for line in range(1 + prefetched)]
                    fills[index] += 1
            await context.tick()
        assert min(hits) > 150 and min(fills) > 5 and len(filled) > 30
        assert memory.reads[:30] == filled[:30]

    simulate(cache, bench, background=[memory.serve])
