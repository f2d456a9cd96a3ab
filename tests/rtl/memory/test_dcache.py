from random import Random

from tests.rtl.memory.load_store_bench import run
from tests.rtl.memory.models import BASE, SMALL, Bytes
from tests.rtl.support import WORD, drive, lanes_of
from vortex_hdl.isa.control import Cause
from vortex_hdl.isa.memory_map import LOCAL_MEMORY_BASE
from vortex_hdl.rtl.memory.ports import Kind

WAY = SMALL.dcache_bytes // SMALL.dcache_ways


def test_loads_see_earlier_stores_and_no_later_ones_while_lines_fight_over_a_set():
    async def scenario(issuer):
        random, expected, loads = Random(1), Bytes(), []
        for start in (LOCAL_MEMORY_BASE, LOCAL_MEMORY_BASE + 16):
            addresses = range(start, start + 16, 4)
            await issuer.issue(Kind.STORE, addresses, [*map(expected.load, addresses)])
        for _ in range(200):
            lines = random.choices([BASE, BASE + WAY, BASE + 2 * WAY, BASE + 32, LOCAL_MEMORY_BASE], k=2)
            size, unsigned, mask = random.randrange(3), random.getrandbits(1), random.randrange(1, 16)
            count, bits = 1 << size, 8 << size
            addresses = [lines[random.random() < 0.2] + random.randrange(0, 32, count) for _ in range(4)]
            if random.random() < 0.35:
                words = [random.getrandbits(32) for _ in range(4)]
                await issuer.issue(Kind.STORE, addresses, words, mask=mask, size=size)
                for lane in lanes_of(mask):
                    expected.store(addresses[lane], words[lane], count)
            else:
                values = {lane: expected.load(addresses[lane], count) for lane in lanes_of(mask)}
                if not unsigned:
                    values = {
                        lane: value - (value >> bits - 1 << bits) & WORD for lane, value in values.items()
                    }
                loads.append(
                    (
                        await issuer.issue(Kind.LOAD, addresses, mask=mask, size=size, unsigned=unsigned),
                        values,
                    )
                )
        await issuer.finish()
        for found, values in loads:
            assert found == values
        assert issuer.memory.bytes == {key: byte for key, byte in expected.items() if key < LOCAL_MEMORY_BASE}

    run(scenario)


def test_a_store_does_not_reach_an_older_load_that_waits_behind_another_miss():
    async def scenario(issuer):
        for delay in range(0, 20, 4):
            line = BASE + 0x40 * delay
            old = issuer.memory.bytes.load(line)
            for address, pause in ((line, 10), (line + 32, 0), (line, delay)):
                last_load = await issuer.issue(Kind.LOAD, [address] * 4, mask=1)
                for _ in range(pause):
                    await issuer.tick()
            await issuer.complete(Kind.STORE, line, old ^ WORD)
            assert last_load == {0: old}

    run(scenario, SMALL.replace(prefetch_distance=0), latency=16)


def test_another_cores_store_is_seen_without_a_fence_whatever_the_set_is_doing():
    async def scenario(issuer):
        async def another_core_stores(address, value):
            issuer.memory.bytes.store(address, value)
            drive(issuer.context, issuer.unit.snoop, valid=1, address=address, mask=0xF)
            await issuer.tick()
            drive(issuer.context, issuer.unit.snoop, valid=0)

        for delay in range(6):
            await issuer.complete(Kind.FENCE, 0)
            await issuer.complete(Kind.LOAD, BASE)
            await issuer.issue(Kind.LOAD, [BASE + WAY] * 4)
            for _ in range(delay):
                await issuer.tick()
            await another_core_stores(BASE, delay)
            await issuer.finish()
            assert await issuer.complete(Kind.LOAD, BASE) == delay

        reads = len(issuer.memory.reads)
        await another_core_stores(BASE + 2 * WAY, 1)
        await issuer.complete(Kind.LOAD, BASE)
        assert len(issuer.memory.reads) == reads, "a store to a line that is not here costs nothing"

    run(scenario, SMALL.replace(cores=2, prefetch_distance=0))


def test_stores_to_one_segment_are_merged_while_memory_is_behind_but_not_those_to_io():
    async def scenario(issuer):
        memory = issuer.memory
        for start, count, writes in ((BASE, 32, 4), (0x100, 6, 6)):
            memory.readiness, memory.writes = 0, 0
            await issuer.tick()
            for offset in range(count):
                await issuer.issue(Kind.STORE, [start + offset] * 4, [offset] * 4, mask=1, size=0)
            for _ in range(8):
                await issuer.tick()
            memory.readiness = 1
            await issuer.finish()
            assert [memory.bytes[start + offset] for offset in range(count)] == list(range(count))
            assert memory.writes == writes

    run(scenario)


def test_a_full_set_gives_up_its_oldest_line_whatever_other_sets_do():
    async def scenario(issuer):
        for step in range(6):
            for start in (BASE, BASE + 32):
                await issuer.complete(Kind.LOAD, start + WAY * step)
                await issuer.complete(Kind.LOAD, start + WAY * max(step - 1, 0))
        assert len(issuer.memory.reads) == 12

    run(scenario, SMALL.replace(prefetch_distance=0), latency=1)


def test_what_reaches_memory():
    async def scenario(issuer):
        memory = issuer.memory
        first, second = BASE, BASE + 32
        for address in (first, second, first + 4):
            await issuer.issue(Kind.LOAD, [address] * 4)
        await issuer.finish()
        assert (memory.reads, memory.most_outstanding) == ([first, second], 2), (
            "misses overlap and share fills"
        )

        await issuer.complete(Kind.STORE, first, 7)
        await issuer.complete(Kind.STORE, BASE + 64, 8)
        assert await issuer.complete(Kind.LOAD, first) == memory.bytes.load(first) == 7
        assert memory.reads == [first, second], "stores write through, and allocate nothing"

        memory.bytes.store(first, 9)
        await issuer.complete(Kind.FENCE, 0)
        assert await issuer.complete(Kind.LOAD, first) == 9, "a fence shows other cores' stores"
        for value in (1, 2):
            memory.bytes.store(0x100, value)
            assert await issuer.complete(Kind.LOAD, 0x100) == value, "input is never kept"

        await issuer.issue(Kind.LOAD, [BASE + 0x404] * 4, mask=0b0100)
        while not (fault := issuer.context.get(issuer.unit.fault)).valid:
            await issuer.tick()
        assert (fault.cause, fault.value, fault.lane) == (Cause.BUS_ERROR, BASE + 0x404, 2)

    run(scenario, SMALL.replace(cores=2, prefetch_distance=0), latency=12, refused=[BASE + 0x400])
