import pytest

from tests.rtl.pysim import get, put, simulate
from vortex_hdl.rtl.board.uart import UartReceiver, UartTransmitter

BYTES = [0x00, 0xFF, 0x55, 0xAA, 0x01, 0x80, 0x7E]


def levels(data):
    return [bit for byte in data for bit in (0, *(byte >> index & 1 for index in range(8)), 1)]


@pytest.mark.parametrize(("cycles_per_bit", "error"), [(4, 1), (20, 0.97), (20, 1.03), (65 / 3, 1)])
def test_the_receiver_follows_a_sender_whose_rate_is_a_little_off(cycles_per_bit, error):
    receiver = UartReceiver(cycles_per_bit)

    async def send(context):
        await context.tick().repeat(3)
        for level in levels(BYTES):
            context.set(receiver.line, level)
            await context.delay(cycles_per_bit * error * 1e-6)

    async def receive(context):
        assert [await get(context, receiver.bytes) for _ in BYTES] == BYTES

    simulate(receiver, send, receive)


def test_the_receiver_ignores_a_glitch_and_a_byte_without_a_stop_bit():
    receiver = UartReceiver(8)

    async def send(context):
        for level, cycles in [(0, 2), (1, 20), (0, 78), (1, 100), *((level, 8) for level in levels([0x42]))]:
            context.set(receiver.line, level)
            await context.tick().repeat(cycles)

    async def receive(context):
        assert await get(context, receiver.bytes) == 0x42

    simulate(receiver, send, receive)


@pytest.mark.parametrize("cycles_per_bit", [4, 65 / 3])
def test_the_transmitter_keeps_its_rate_over_bytes_sent_back_to_back(cycles_per_bit):
    transmitter = UartTransmitter(cycles_per_bit)

    async def send(context):
        for byte in BYTES:
            await put(context, transmitter.bytes, byte)

    async def listen(context):
        await context.negedge(transmitter.line)
        await context.delay(cycles_per_bit / 2 * 1e-6)
        for level in levels(BYTES):
            assert context.get(transmitter.line) == level
            await context.delay(cycles_per_bit * 1e-6)

    simulate(transmitter, send, listen)
