from random import Random

from tests.rtl.memory.load_store_bench import run
from tests.rtl.memory.models import BASE, SMALL, Bytes
from tests.rtl.support import WORD, any_word, drive, signed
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
        assert await succeeds(LOCAL_MEMORY_BASE, issuer.complete(Kind.STORE, LOCAL_MEMORY_BASE + 16))
        assert await issuer.complete(Kind.ATOMIC, LOCAL_MEMORY_BASE, atomic=AtomicOp.SC) == 1
        assert not await succeeds(LOCAL_MEMORY_BASE, target=LOCAL_MEMORY_BASE + 4)
        assert not await succeeds(LOCAL_MEMORY_BASE, path_changed=1)
        assert not await succeeds(LOCAL_MEMORY_BASE, warp=1)
        assert await succeeds(BASE, another_core_stores(0xF0))
        assert not await succeeds(BASE, another_core_stores(0x01))

    run(scenario, SMALL.replace(cores=2), latency=1)
