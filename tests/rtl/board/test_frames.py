from random import Random

from tests.rtl.pysim import get, pause, put, simulate
from vortex_hdl.backends.board.serial_link import encode_frame
from vortex_hdl.rtl.board.frames import FrameReceiver, FrameTransmitter
from vortex_hdl.rtl.board.link_protocol import CRC_BYTES, REQUEST_BYTES

BODIES = [b"\x00", b"\x7e\x7d\x5e\x5d\x7d\x7e", bytes(range(100, 140))]


def received(wire, *, deaf_cycles=0):
    """The bodies that come out, and the count of frames that were called damaged."""
    receiver, bodies, damaged = FrameReceiver(), [bytearray()], []

    async def send(context):
        for byte in wire:
            await put(context, receiver.bytes, byte)
            await context.tick().repeat(10)
            while context.get(receiver.body.valid) and not deaf_cycles:
                await context.tick().repeat(200)
        await context.tick().repeat(200)

    async def collect(context):
        await context.delay(deaf_cycles * 1e-6)
        while True:
            item = await get(context, receiver.body)
            bodies.append(bytearray()) if item.end else bodies[-1].append(item.value)

    async def count(context):
        while True:
            damaged.append(await context.posedge(receiver.damaged))

    simulate(receiver, send, background=[collect, count])
    return bodies[:-1], len(damaged)


def test_sound_frames_pass_whatever_noise_comes_before_them():
    assert received(b"\x00\x7d" + b"".join(map(encode_frame, BODIES))) == (BODIES, 1)


def test_a_frame_with_any_byte_changed_or_lost_is_dropped():
    frame = encode_frame(b"abc")
    changed = [frame[:at] + bytes([frame[at] ^ 1 << at]) + frame[at + 1 :] for at in range(1, len(frame) - 1)]
    shortened = [frame[:at] + frame[at + 1 :] for at in range(1, len(frame) - 1)]
    assert received(b"".join(changed + shortened) + frame) == ([b"abc"], len(changed + shortened))


def test_a_frame_that_overflows_the_buffer_is_dropped():
    assert received(encode_frame(bytes(REQUEST_BYTES - CRC_BYTES + 9)) + encode_frame(b"ok"))[0] == [b"ok"]


def test_a_frame_that_comes_too_early_does_not_overwrite_the_one_before():
    assert received(encode_frame(b"first") + encode_frame(b"second"), deaf_cycles=170) == ([b"first"], 0)


def test_the_transmitter_makes_the_frames_that_zlib_and_the_host_do():
    transmitter, random = FrameTransmitter(), Random(1)
    # These make checksums that need escaping too.
    bodies = BODIES + [bytes([byte]) for byte in range(256) if len(encode_frame(bytes([byte]))) > 7]

    async def send(context):
        for body in bodies:
            for item in [*({"value": byte, "end": 0} for byte in body), {"end": 1}]:
                await put(context, transmitter.body, item)
                await pause(context, random, 3)

    async def check(context):
        for byte in b"".join(encode_frame(body)[1:] for body in bodies):
            assert await get(context, transmitter.bytes) == byte
            await pause(context, random, 3)

    simulate(transmitter, send, check)
