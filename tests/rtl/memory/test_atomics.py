from random import Random

import pytest

from tests.rtl.memory.load_store_bench import run
from tests.rtl.memory.models import BASE, SMALL, Bytes
from tests.rtl.support import WORD, any_word, drive, lanes_of, signed
from vortex_hdl.isa.instructions import AtomicOp
from vortex_hdl.isa.memory_map import LOCAL_MEMORY_BASE
from vortex_hdl.rtl.memory.ports import Kind

REFERENCE = {
    AtomicOp.ADD: lambda old, new, _: old + new & WORD,
    AtomicOp.SWAP: lambda old, new, _: new,
    AtomicOp.XOR: lambda old, new, _: old ^ new,
    AtomicOp.OR: lambda old, new, _: old | new,
    AtomicOp.AND: lambda old, new, _: old & new,
    AtomicOp.MIN: lambda old, new, _: min(old, new, key=signed),
    AtomicOp.MAX: lambda old, new, _: max(old, new, key=signed),
    AtomicOp.MINU: lambda old, new, _: min(old, new),
    AtomicOp.MAXU: lambda old, new, _: max(old, new),
    AtomicOp.CAS: lambda old, new, compared: new if old == compared else old,
}


def test_lanes_take_their_turns_in_global_and_local_memory():
    async def scenario(issuer):
        random, expected, checks = Random(1), Bytes(), []
        addresses = [BASE + 4, LOCAL_MEMORY_BASE + 8] * 2
        for operation, reference in REFERENCE.items():
            initial = [0x8000_0000 | random.getrandbits(31), random.getrandbits(31)] * 2
            await issuer.issue(Kind.STORE, addresses, initial)
            operands, olds = [random.getrandbits(31), 0x8000_0000 | random.getrandbits(31)], {}
            operands += [any_word(random), any_word(random)]
            for lane, address in enumerate(addresses):
                olds[lane] = expected.load(address) if lane > 1 else initial[lane]
                expected.store(address, reference(olds[lane], operands[lane], initial[lane]))
            checks.append(
                (await issuer.issue(Kind.ATOMIC, addresses, operands, initial, atomic=operation), olds)
            )
            checks.append(
                (await issuer.issue(Kind.LOAD, addresses), dict(enumerate(map(expected.load, addresses))))
            )
        await issuer.finish()
        for found, values in checks:
            assert found == values

    run(scenario)


@pytest.mark.parametrize("cores", [1, 2])
def test_a_mix_of_atomics_loads_and_stores_on_a_few_words_takes_effect_in_order(cores):
    async def scenario(issuer):
        random, expected, checks = Random(cores), Bytes(), []
        way = SMALL.dcache_bytes // SMALL.dcache_ways
        segments = [
            LOCAL_MEMORY_BASE,
            LOCAL_MEMORY_BASE + 16,
            BASE,
            BASE + 16,
            BASE + way,
            BASE + 2 * way,
            0x100,
        ]
        for start in segments[:2]:
            addresses = range(start, start + 16, 4)
            await issuer.issue(Kind.STORE, addresses, [*map(expected.load, addresses)])
        chosen = segments[:2]
        for _ in range(100):
            chosen = random.choices(segments, k=2) if random.random() < 0.3 else chosen
            addresses = [chosen[random.random() < 0.2] + random.randrange(0, 16, 4) for _ in range(4)]
            kind = random.choice([Kind.ATOMIC] * 3 + [Kind.LOAD, Kind.STORE])
            operation, mask = random.choice(list(REFERENCE)), random.randrange(1, 16)
            operands, olds = [any_word(random) for _ in range(4)], {}
            comparands = [expected.load(address) ^ (random.random() < 0.3) for address in addresses]
            for lane in lanes_of(mask):
                olds[lane] = old = expected.load(addresses[lane])
                updated = REFERENCE[operation](old, operands[lane], comparands[lane])
                expected.store(
                    addresses[lane], {Kind.ATOMIC: updated, Kind.STORE: operands[lane]}.get(kind, old)
                )
            found = await issuer.issue(kind, addresses, operands, comparands, mask=mask, atomic=operation)
            checks.append((found, {} if kind is Kind.STORE else olds))
        await issuer.finish()
        for found, values in checks:
            assert found == values
        memory = issuer.memory
        assert all(memory.bytes[key] == byte for key, byte in expected.items() if key < LOCAL_MEMORY_BASE)
        assert not memory.locked and (memory.unlocks > 10) == (cores > 1)

    run(scenario, SMALL.replace(cores=cores), latency=3)


def test_atomics_go_at_a_pass_a_cycle():
    async def scenario(issuer):
        issuer.readiness = issuer.memory.readiness = 1
        for start, step, passes in (
            (LOCAL_MEMORY_BASE, 20, 1),
            (LOCAL_MEMORY_BASE, 0, 4),
            (BASE, 4, 1),
            (BASE, 0, 4),
        ):
            addresses, times = [start + step * lane for lane in range(4)], []
            await issuer.issue(Kind.STORE, addresses)
            for count in (1, 2, 6):
                began = issuer.cycles
                for _ in range(count):
                    olds = await issuer.issue(Kind.ATOMIC, addresses, [1] * 4, atomic=AtomicOp.ADD)
                await issuer.finish()
                times.append(issuer.cycles - began)
            assert times[2] - times[1] == 4 * passes and olds[3] == 9 * passes - 1

    run(scenario, SMALL.replace(load_store_queue_depth=8))


def test_an_atomic_gives_up_its_lock_before_a_local_lane_or_on_a_refused_line():
    async def scenario(issuer):
        await issuer.issue(Kind.ATOMIC, [BASE + 32, LOCAL_MEMORY_BASE] * 2, mask=0b0011, atomic=AtomicOp.LR)
        await issuer.finish()
        assert (issuer.memory.locked, issuer.memory.unlocks) == (False, 1)
        await issuer.issue(Kind.ATOMIC, [BASE] * 4, [1] * 4, atomic=AtomicOp.SWAP)
        while not issuer.context.get(issuer.unit.fault).valid:
            await issuer.tick()
        while issuer.context.get(issuer.unit.busy):
            await issuer.tick()
        await issuer.tick()
        assert (issuer.memory.bytes, issuer.memory.locked, issuer.memory.unlocks) == ({}, False, 2)

    run(scenario, SMALL.replace(cores=2), refused=[BASE])


def test_a_reservation_lasts_until_its_word_is_stored_to_or_the_path_changes():
    async def scenario(issuer):
        async def succeeds(address, meanwhile=None, *, target=None, **fields):
            await issuer.complete(Kind.STORE, target or address, 0)
            await issuer.complete(Kind.ATOMIC, address, atomic=AtomicOp.LR)
            if meanwhile:
                await meanwhile
            verdict = await issuer.complete(Kind.ATOMIC, target or address, 5, atomic=AtomicOp.SC, **fields)
            assert (verdict, await issuer.complete(Kind.LOAD, target or address)) in ((0, 5), (1, 0))
            return verdict == 0

        async def another_core_stores(mask):
            await issuer.tick()
            drive(issuer.context, issuer.unit.snoop, valid=1, address=BASE, mask=mask)
            await issuer.tick()
            drive(issuer.context, issuer.unit.snoop, valid=0)

        for address in (BASE, LOCAL_MEMORY_BASE):
            assert await succeeds(address, issuer.complete(Kind.STORE, address + 4, warp=1))
            assert not await succeeds(address, issuer.complete(Kind.STORE, address + 3, size=0, warp=1))
            for operation in (AtomicOp.MINU, AtomicOp.MAXU):
                rival = issuer.issue(Kind.ATOMIC, [address] * 4, warp=1, atomic=operation)
                assert not await succeeds(address, rival)
        assert await succeeds(LOCAL_MEMORY_BASE, issuer.complete(Kind.STORE, LOCAL_MEMORY_BASE + 16))
        assert await issuer.complete(Kind.ATOMIC, LOCAL_MEMORY_BASE, atomic=AtomicOp.SC) == 1
        assert not await succeeds(LOCAL_MEMORY_BASE, target=LOCAL_MEMORY_BASE + 4)
        assert not await succeeds(LOCAL_MEMORY_BASE, path_changed=1)
        assert not await succeeds(LOCAL_MEMORY_BASE, warp=1)
        assert await succeeds(BASE, another_core_stores(0xF0))
        assert not await succeeds(BASE, another_core_stores(0x01))

    run(scenario, SMALL.replace(cores=2), latency=1)
