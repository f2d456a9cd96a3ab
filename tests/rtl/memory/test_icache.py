from collections import deque
from random import Random

import pytest

from tests.rtl.memory.models import BASE, SMALL, LineMemory
from tests.rtl.support import drive, get_all, simulate
from vortex_hdl.rtl.memory.icache import InstructionCache


@pytest.mark.parametrize("prefetched", [0, 2])
def test_a_hit_gives_the_right_word_even_while_lines_are_being_replaced(prefetched):
    config, random = SMALL.replace(icache_prefetch_lines=prefetched), Random(1)
    cache, refused = InstructionCache(config), BASE + 0x40
    memory = LineMemory(config, cache.memory, latency=2, refused=[refused])

    async def bench(context):
        asked, filled, hits = deque(), [], 0
        for _ in range(500):
            asked.append(BASE + random.choice([0, config.icache_bytes]) + random.randrange(0, 0x60, 4))
            drive(context, cache, address=asked[-1] >> 2, fill=0)
            if len(asked) == 3:
                address = asked.popleft()
                hit, word, error, can_fill = get_all(
                    context, [cache.hit, cache.word, cache.error, cache.can_fill]
                )
                if hit:
                    assert (word, error) == (memory.bytes.load(address), address & -0x20 == refused)
                    hits += 1
                elif can_fill:
                    drive(context, cache, fill=1, fill_address=address >> 2)
                    filled += [(address & -0x20) + 0x20 * line for line in range(1 + prefetched)]
            await context.tick()
        assert hits > 150 and len(filled) > 30
        assert memory.reads[:30] == filled[:30]

    simulate(cache, bench, background=[memory.serve])
