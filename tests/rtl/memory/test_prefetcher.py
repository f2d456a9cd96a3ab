import pytest

from tests.rtl.memory.models import BASE, SMALL
from tests.rtl.support import drive, simulate
from vortex_hdl.rtl.memory.prefetcher import StridePrefetcher


def prefetches(loads):
    """The offsets asked for after each (warp, offset) of one load instruction, at a distance of 3."""
    prefetcher, asked = StridePrefetcher(SMALL.replace(prefetch_distance=3)), []

    async def bench(context):
        context.set(prefetcher.addresses.ready, 1)
        for warp, offset in loads:
            asked.append([])
            for cycle in range(14):
                drive(context, prefetcher, valid=cycle == 0, warp=warp, pc=0x123, address=BASE + offset)
                if context.get(prefetcher.addresses.valid):
                    asked[-1].append(context.get(prefetcher.addresses.payload) - BASE)
                await context.tick()

    simulate(prefetcher, bench)
    return asked


@pytest.mark.parametrize("stride", [64, -4096])
def test_a_stride_seen_twice_starts_a_run_that_each_load_extends_and_a_jump_restarts(stride):
    asked = prefetches([(0, stride * step) for step in (0, 1, 2, 3, 4, 100)])
    assert [[offset / stride for offset in run] for run in asked] == [
        [],
        [],
        [3, 4, 5],
        [6],
        [7],
        [101, 102, 103],
    ]


def test_warps_are_followed_apart_and_an_irregular_load_asks_for_nothing():
    asked = prefetches([(0, 0), (1, 640), (0, 64), (1, 32), (0, 128), (1, 9600)])
    assert asked == [[], [], [], [], [192, 256, 320], []]


def test_small_steps_ask_for_each_further_line_once():
    asked = prefetches([(0, 8 * step) for step in range(11)])
    assert [offset for run in asked[3:] for offset in run] == [64, 96]
