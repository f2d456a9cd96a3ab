from tests.rtl.memory.models import BASE, SMALL, LineMemory, ask, line_client
from tests.rtl.support import simulate
from vortex_hdl.rtl.memory.arbiter import MemoryArbiter

CONFIG = SMALL.replace(cores=2)


def test_each_cache_gets_the_answers_to_its_own_reads():
    arbiter = MemoryArbiter(CONFIG)
    memory, benches = LineMemory(CONFIG, arbiter.memory, latency=30), []
    for index, port in enumerate([*arbiter.data, *arbiter.instructions]):
        own = [BASE + 0x100 * index, BASE + 0x100 * index + 0x20]
        benches += line_client(CONFIG, port, own, count=25, seed=index)
    simulate(arbiter, *benches, background=[memory.serve], cycles=2000)
    assert memory.most_outstanding >= 12


def test_nothing_comes_between_a_locked_read_and_its_write_which_all_cores_see():
    arbiter = MemoryArbiter(CONFIG)
    memory, snooped = LineMemory(CONFIG, arbiter.memory), set()

    async def locker(context):
        await ask(context, arbiter.data[0], {"address": BASE, "lock": 1})
        await context.tick().repeat(20)
        assert memory.reads == [BASE]
        await ask(context, arbiter.data[0], {"address": BASE + 4, "write": 1, "mask": 0xF0})
        for _ in range(20):
            if context.get(arbiter.snoop.valid):
                snooped.add((context.get(arbiter.snoop.address), context.get(arbiter.snoop.mask)))
            await context.tick()

    async def rival(context):
        await context.tick()
        await ask(context, arbiter.data[1], {"address": BASE + 0x40})

    simulate(arbiter, locker, rival, background=[memory.serve], cycles=200)
    assert memory.reads == [BASE, BASE + 0x40] and snooped == {(BASE + 4, 0xF0)}
