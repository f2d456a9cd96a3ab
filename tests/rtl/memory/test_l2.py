from random import Random

import pytest

from tests.rtl.memory.models import BASE, SMALL, LineMemory, ask, line_client, receive_line
from tests.rtl.support import simulate
from vortex_hdl.rtl.memory.l2 import SharedCache

CONFIG = SMALL.replace(l2_bytes=1024, l2_ways=2)
WAY = CONFIG.l2_bytes // CONFIG.l2_ways


@pytest.mark.parametrize("width", [8, 32])
def test_reads_see_earlier_writes_while_lines_fight_over_a_set(width):
    config = CONFIG.replace(bus_bytes=width)
    cache = SharedCache(config)
    memory = LineMemory(config, cache.memory)
    lines = [BASE, BASE + WAY, BASE + 2 * WAY, BASE + 0x20]
    benches = line_client(config, cache.clients, lines, count=120, seed=width, writes=0.3)
    simulate(cache, *benches, background=[memory.serve], cycles=3000)


def test_a_line_is_read_from_memory_once_unless_it_is_input_or_output():
    cache = SharedCache(CONFIG)
    memory = LineMemory(CONFIG, cache.memory, refused=[BASE + 0x20])

    async def bench(context):
        for address in (BASE, 0x100, BASE + 0x20, BASE, 0x100):
            await ask(context, cache.clients, {"address": address})
            line = await receive_line(context, cache.clients.response, Random(1))
            assert line == (memory.bytes.line(CONFIG, address), address == BASE + 0x20)

    simulate(cache, bench, background=[memory.serve], cycles=500)
    assert memory.reads == [BASE, 0x100, BASE + 0x20, 0x100]
