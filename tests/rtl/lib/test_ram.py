from random import Random

import pytest

from tests.rtl.support import drive, simulate
from vortex_hdl.rtl.lib.cleared_ram import ValidBits
from vortex_hdl.rtl.lib.ram import Ram


@pytest.mark.parametrize("packed", [False, True])
def test_a_read_takes_a_cycle_and_holds_while_disabled_and_writes_go_by_granule(packed):
    ram, random = Ram(16, 4, granularity=8), Random(1)

    async def bench(context):
        words, expected = [0] * 4, None
        for address in range(4):
            drive(context, ram, write_enable=3, write_address=address, write_data=0)
            await context.tick()
        for _ in range(200):
            enables, reads, data = random.getrandbits(2), random.getrandbits(1), random.getrandbits(16)
            written, read = random.sample(range(4), 2)
            drive(context, ram, write_enable=enables, write_address=written, write_data=data)
            drive(context, ram, read_enable=reads, read_address=read)
            assert expected in (None, context.get(ram.read_data))
            await context.tick()
            bits = (0, 0x00FF, 0xFF00, 0xFFFF)[enables]
            words[written] = words[written] & ~bits | data & bits
            expected = words[read] if reads else expected

    simulate(ram, bench, packed_rams=packed)


def test_an_asynchronous_read_takes_no_cycle():
    ram = Ram(8, 4, asynchronous=True)

    async def bench(context):
        for address in range(4):
            drive(context, ram, write_enable=1, write_address=address, write_data=10 + address)
            await context.tick()
        for address in (2, 0, 3, 1):
            context.set(ram.read_address, address)
            assert context.get(ram.read_data) == 10 + address

    simulate(ram, bench)


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("granularity", [None, 4])
def test_a_wide_write_covers_neighbouring_words(packed, granularity):
    ram = Ram(8, 8, write_words=4, granularity=granularity)

    async def bench(context):
        for group, data in enumerate((0x1312_1110, 0x1716_1514)):
            drive(context, ram, write_enable=-1, write_address=group, write_data=data)
            await context.tick()
        for address in range(8):
            drive(context, ram, write_enable=0, read_address=address)
            await context.tick()
            assert context.get(ram.read_data) == 0x10 + address
        drive(context, ram, read_enable=0, read_address=0)
        await context.tick()
        assert context.get(ram.read_data) == 0x17

    simulate(ram, bench, packed_rams=packed)


def test_the_rams_of_these_tests_spoil_a_read_of_the_word_being_written():
    ram = Ram(32, 2)

    async def bench(context):
        drive(context, ram, write_enable=1, write_data=4)
        await context.tick().repeat(2)
        assert context.get(ram.read_data) != 4

    simulate(ram, bench)


@pytest.mark.parametrize("count", [4, 64])
def test_valid_bits_begin_clear_whatever_their_ram_holds(count):
    bits, random = ValidBits(count), Random(count)

    async def bench(context):
        expected = [0] * count
        for _ in range(200):
            read, written = random.randrange(count), random.randrange(count)
            writes, value = random.getrandbits(1), random.random() < 0.7
            drive(
                context, bits, read_address=read, write_enable=writes, write_address=written, write_data=value
            )
            assert context.get(bits.read_data) == expected[read]
            await context.tick()
            if writes:
                expected[written] = value

    simulate(bits, bench)
