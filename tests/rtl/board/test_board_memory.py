"""The window table, the arbiter and block RAM, each against a dictionary."""

from collections import deque
from random import Random

import pytest

from tests.rtl.pysim import get, pause, put, simulate
from vortex_hdl.rtl.board.block_ram import BlockRamController
from vortex_hdl.rtl.board.link_protocol import WindowGeometry
from vortex_hdl.rtl.board.memories import BlockRam
from vortex_hdl.rtl.board.ram_arbiter import RamArbiter
from vortex_hdl.rtl.board.window_table import WindowTable


@pytest.mark.parametrize("ram_bytes", [384 << 10, 32 << 20])
def test_windows_reach_their_frames_and_no_other_address_is_an_alias(ram_bytes):
    geometry, random = WindowGeometry(ram_bytes), Random(2)
    table, shift = WindowTable(geometry), geometry.offset_bits
    frames = {0: geometry.frames - 1, 0x8000_0000 >> shift: 0, 0xFFFE_FFFC >> shift: 5}
    # Each address that is one bit away from a mapped one.
    addresses = [window << shift ^ 1 << bit for window in frames for bit in range(2, 32)]
    accesses = [(address, write) for address in addresses for write in (0, 1)]
    errors = []

    async def send(context):
        for group, (window, frame) in enumerate(frames.items(), 1):
            region, index = divmod(window, 1 << geometry.window_bits)
            await put(context, table.update, {"address": geometry.directory_base + region, "data": group})
            entry = group << geometry.window_bits | index
            await put(context, table.update, {"address": entry, "data": geometry.VALID | frame})
        for address, write in accesses:
            await put(
                context, table.input, {"address": address // 4, "write": write, "mask": 9, "data": address}
            )
            assert context.get(table.writes_pending) or not write
            await pause(context, random, 2)

    async def check(context):
        for address, write in accesses:
            result, frame = await get(context, table.output), frames.get(address >> shift)
            if context.get(table.write_error):
                assert context.get(table.writes_pending)
                errors.append(context.get(table.write_error_address))
            assert (result.unmapped, result.access.write, result.access.data) == (
                frame is None,
                write,
                address,
            )
            assert result.access.mask == (0 if frame is None else 9)
            assert frame is None or result.access.address * 4 == frame << shift | address % (1 << shift)
            await pause(context, random, 2)

    simulate(table, send, check)
    assert errors == [address for address in addresses if address >> shift not in frames]


def test_block_ram_keeps_the_enabled_bytes_in_every_bank():
    controller, random = BlockRamController(BlockRam(3 << 16)), Random(3)
    words = [0, 1, 0x3FFF, 0x4000, 0x8000, 0xBFFF]

    async def bench(context):
        expected = {word: bytearray(4) for word in words}
        for word in words * 3:
            data, mask = random.randbytes(4), random.randrange(16)
            access = {"write": 1, "address": word, "mask": mask, "data": int.from_bytes(data, "little")}
            await put(context, controller.bus.request, access)
            expected[word][:] = (data[at] if mask >> at & 1 else expected[word][at] for at in range(4))
        for word in words:
            await put(context, controller.bus.request, {"address": word})
            assert await get(context, controller.bus.response) == int.from_bytes(expected[word], "little")

    simulate(controller, bench)


@pytest.mark.parametrize("always_ready", [False, True])
def test_the_host_is_served_while_the_gpu_takes_no_results_and_none_is_lost(always_ready):
    arbiter, random = RamArbiter(full_rate=always_ready), Random(4)
    host_done = False

    async def ram(context):
        pipeline = deque([None] * 9)
        while True:
            context.set(arbiter.ram.request.ready, ready := always_ready or random.random() < 0.7)
            context.set(arbiter.ram.response.valid, (answer := pipeline.popleft()) is not None)
            context.set(arbiter.ram.response.payload, answer or 0)
            *_, valid, access = await context.tick().sample(
                arbiter.ram.request.valid, arbiter.ram.request.payload
            )
            pipeline.append(access.address if valid and ready and not access.write else None)

    async def gpu_requests(context):
        for index in range(200):
            access = {"address": index, "write": index % 5 == 0}
            await put(context, arbiter.gpu_request, {"access": access, "unmapped": index % 3 == 0})

    async def gpu_results(context):
        while not host_done:
            await context.tick()
        for index in (index for index in range(200) if index % 5):
            result = await get(context, arbiter.gpu_response)
            assert (result.data, result.error) == (index, index % 3 == 0)
            await pause(context, random, 6)

    async def host(context):
        nonlocal host_done
        for index in range(1000, 1030):
            await put(context, arbiter.host.request, {"address": index})
            assert await get(context, arbiter.host.response) == index
            host_done = index > 1010

    simulate(arbiter, gpu_requests, gpu_results, host, background=[ram])
