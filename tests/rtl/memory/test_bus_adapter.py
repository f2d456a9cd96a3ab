from collections import deque
from random import Random

import pytest

from tests.rtl.memory.models import BASE, SMALL, Bytes, ask, line_client, receive_line
from tests.rtl.support import drive, simulate
from vortex_hdl.rtl.memory.bus_adapter import BusAdapter


def bus_memory(bus, width, refused=None):
    async def serve(context):
        random, memory, answers, request, response = Random(1), Bytes(), deque(), bus.request, bus.response
        async for _, _, asks, answered, write, address, mask, data in context.tick().sample(
            request.valid & request.ready, response.valid & response.ready, request.write, request.address,
            request.mask, request.data,
        ):  # fmt: skip
            if answered:
                answers.popleft()
            if asks:
                assert address % width == 0 and bool(mask) == write
                memory.store(address, data, width, mask)
                if not write:
                    answers.append({"data": memory.load(address, width), "error": address == refused})
            context.set(request.ready, random.random() < 0.7)
            drive(context, response, valid=bool(answers), **(answers[0] if answers else {}))

    return serve


@pytest.mark.parametrize("width", [4, 16, 32])
def test_lines_and_segments_cross_a_bus_of_any_width(width):
    config = SMALL.replace(bus_bytes=width)
    adapter = BusAdapter(config)
    benches = line_client(config, adapter.lines, [BASE, BASE + 0x20], count=40, seed=width, writes=0.6)
    simulate(adapter, *benches, background=[bus_memory(adapter.bus, width)], cycles=2000)


def test_an_error_in_any_word_marks_its_line_alone():
    adapter = BusAdapter(SMALL.replace(bus_bytes=4))

    async def asking(context):
        for line in range(3):
            await ask(context, adapter.lines, {"address": BASE + 0x20 * line})

    async def checking(context):
        errors = [(await receive_line(context, adapter.lines.response, Random(1)))[1] for _ in range(3)]
        assert errors == [0, 1, 0]

    simulate(adapter, asking, checking, background=[bus_memory(adapter.bus, 4, BASE + 0x28)], cycles=500)
