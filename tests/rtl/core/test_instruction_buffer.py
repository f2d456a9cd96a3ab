from collections import deque
from random import Random

import pytest

from tests.rtl.support import drive, simulate
from vortex_hdl.rtl.core.instruction_buffer import InstructionBuffer


@pytest.mark.parametrize("depth", [2, 4])
def test_the_head_is_the_oldest_instruction_since_the_last_flush(depth):
    buffer, random = InstructionBuffer(depth), Random(depth)

    async def bench(context):
        queue = deque()
        for _ in range(400):
            pushes = len(queue) < depth and random.random() < 0.6
            pops, flushes = bool(queue) and random.random() < 0.5, random.random() < 0.04
            needs = random.getrandbits(24)
            drive(context, buffer, push=pushes, pop=pops, flush=flushes)
            context.set(buffer.pushed.as_value(), needs)
            assert context.get(buffer.valid) == bool(queue)
            assert context.get(buffer.space) % (1 << depth) == (1 << depth - len(queue)) - 1
            if queue:
                assert (context.get(buffer.head.as_value()), context.get(buffer.head_slot)) == queue[0]
            if pushes:
                slot = context.get(buffer.push_slot)
                assert slot not in [taken for _, taken in queue]
                queue.append((needs, slot))
            if pops:
                queue.popleft()
            if flushes:
                queue.clear()
            await context.tick()

    simulate(buffer, bench)
