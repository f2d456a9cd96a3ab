import gc
from collections import deque
from random import Random

import pytest

from tests.rtl.support import drive, get_all, simulate
from vortex_hdl.rtl.lib.fifo import Fifo


@pytest.mark.parametrize("depth", [2, 8])
@pytest.mark.parametrize("block", [False, True])
def test_entries_leave_in_order_with_their_words(depth, block):
    fifo, random = Fifo(8, depth, words=2, block=block), Random(depth)

    async def bench(context):
        queue, levels, newest = deque(), set(), None
        for cycle in range(400):
            filling = cycle // 40 % 2
            pushes, pops = random.random() < 0.3 + 0.5 * filling, random.random() < 0.8 - 0.5 * filling
            entry = [random.getrandbits(8), random.getrandbits(32), random.getrandbits(32)]
            drive(context, fifo.input, valid=pushes, payload=entry[0])
            drive(context, fifo, input_words=entry[1:])
            context.set(fifo.output.ready, pops)
            has_room = len(queue) < depth
            levels.add(len(queue))
            assert get_all(context, [fifo.level, fifo.input.ready]) == [len(queue), has_room]
            is_offered = bool(queue) and not (block and queue[0] is newest)
            assert context.get(fifo.output.valid) == is_offered
            if is_offered:
                assert get_all(context, [fifo.output.payload, *fifo.output_words]) == queue[0]
                if pops:
                    queue.popleft()
            if pushes and has_room:
                queue.append(entry)
            newest = entry
            await context.tick()
        assert len(levels) == depth + 1

    simulate(fifo, bench)


@pytest.mark.filterwarnings("ignore::amaranth.hdl.UnusedElaboratable")
@pytest.mark.parametrize("depth", [0, 1, 6])
def test_a_depth_that_is_no_power_of_two_is_refused(depth):
    with pytest.raises(ValueError, match=f"not {depth}"):
        Fifo(8, depth)
    gc.collect()  # while the warning about an unused component is still ignored
