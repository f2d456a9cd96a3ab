import struct

from tests.rtl.pysim import get, put, simulate
from vortex_hdl.backends.board.link import clears, reads, writes
from vortex_hdl.rtl.board.link import CommandRunner
from vortex_hdl.rtl.board.link_protocol import TAG_ONCE, Space


def body(tag, commands):
    return bytes([tag]) + b"".join(command.encoding for command in commands)


def run(*bodies):
    """The replies, and the writes as (address, mask, data). A read gives its address plus one."""
    runner, replies, written = CommandRunner(), [], []

    async def send(context):
        for data in bodies:
            for item in [*({"value": byte, "end": 0} for byte in data), {"end": 1}]:
                await put(context, runner.request, item)

    async def collect(context):
        for _ in bodies:
            replies.append(b"")
            while not (item := await get(context, runner.reply)).end:
                replies[-1] += bytes([item.value])

    async def serve(context):
        while True:
            access = await get(context, runner.bus.request)
            await context.tick()
            if access.write:
                written.append((access.address, access.mask, access.data))
            else:
                await put(context, runner.bus.response, access.address + 1)

    simulate(runner, send, collect, background=[serve])
    return replies, written


def test_the_commands_of_a_request_run_in_order():
    commands = writes(Space.RAM, 5, struct.pack("<2I", 7, 8), mask=6) + reads(Space.GPU, 2, 2)
    replies, written = run(body(9, commands + clears(Space.RAM, 20, 3) + reads(Space.RAM, 0)))
    assert replies == [struct.pack("<B3I", 9, 0x4000_0003, 0x4000_0004, 1)]
    assert written == [(5, 6, 7), (6, 6, 8), (20, 15, 0), (21, 15, 0), (22, 15, 0)]


def test_a_repeated_request_writes_again_unless_it_is_marked_once():
    tags = [1, 1, TAG_ONCE | 2, TAG_ONCE | 2, TAG_ONCE | 3]
    replies, written = run(*(body(tag, writes(Space.RAM, 0, index)) for index, tag in enumerate(tags)))
    assert replies == [bytes([tag]) for tag in tags]
    assert [data for *_, data in written] == [0, 1, 2, 4]


def test_a_request_that_is_cut_short_is_answered_and_upsets_no_later_one():
    whole = body(1, writes(Space.RAM, 3, 4))
    replies, written = run(*(whole[:length] for length in range(1, len(whole) + 1)))
    assert replies == [b"\x01"] * len(whole)
    assert written == [(3, 15, 4)]
