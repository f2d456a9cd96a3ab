from random import Random

import pytest

from tests.rtl.memory.models import BASE, SMALL
from tests.rtl.support import drive, simulate
from vortex_hdl.rtl.memory.prefetcher import StridePrefetcher


def prefetches(loads, saturated=0, **changes):
    """The offsets asked for after each (warp, offset) of one load instruction, at a distance of 3."""
    config = SMALL.replace(**{"prefetch_distance": 3, "dcache_bytes": 4096} | changes)
    prefetcher, asked = StridePrefetcher(config), []

    async def bench(context):
        context.set(prefetcher.addresses.ready, 1)
        context.set(prefetcher.saturated, saturated)
        for warp, offset in loads:
            asked.append([])
            for cycle in range(14):
                drive(context, prefetcher, valid=cycle == 0, warp=warp, pc=0x123, address=BASE + offset)
                if context.get(prefetcher.addresses.valid):
                    asked[-1].append(context.get(prefetcher.addresses.payload) - BASE)
                await context.tick()

    simulate(prefetcher, bench)
    return asked


def steps_asked(steps, stride=64, **changes):
    asked = prefetches([(0, stride * step) for step in steps], **changes)
    return [[offset / stride for offset in run] for run in asked]


@pytest.mark.parametrize("stride", [64, -4096])
def test_a_stride_seen_twice_starts_a_run_that_each_load_extends_and_a_jump_restarts(stride):
    assert steps_asked((0, 1, 2, 3, 4, 100), stride) == [[], [], [3, 4, 5], [6], [7], [101, 102, 103]]


def test_a_stream_that_goes_on_doubles_its_distance_if_the_cache_has_room_and_memory_has_time():
    assert steps_asked(range(9), saturated=1)[5:] == [[8], [9], [10], [11]]
    assert steps_asked(range(9))[5:] == [[8], [9, 10, 11, 12], [13], [14]]
    assert steps_asked(range(9), dcache_bytes=512)[5:] == [[7], [8], [9], [10]]


def test_an_inner_loop_is_followed_no_further_than_it_went_before():
    first, second = range(1000, 1009), range(9)
    asked = steps_asked([*first, *first, *second])[-len(second) :]
    assert [step for run in asked for step in run] == list(second[1:])


def test_a_stream_among_irregular_loads_keeps_the_shorter_distance():
    noise = iter(Random(1).sample(range(0, 1 << 20, 64), 40))
    loads = [load for step in range(10) for load in [(0, 64 * step), *((1, next(noise)) for _ in range(4))]]
    assert prefetches(loads)[::5][5:] == [[64 * step] for step in range(8, 13)]


def test_warps_are_followed_apart_and_an_irregular_load_asks_for_nothing():
    asked = prefetches([(0, 0), (1, 640), (0, 64), (1, 32), (0, 128), (1, 9600)])
    assert asked == [[], [], [], [], [192, 256, 320], []]


@pytest.mark.parametrize(
    "loads",
    [[(0, 8 * step) for step in range(24)], [(step % 2, 16 * step) for step in range(12)]],
    ids=["small steps", "two warps"],
)
def test_each_line_is_asked_for_once(loads):
    lines = [offset // SMALL.line_bytes for run in prefetches(loads) for offset in run]
    assert len(lines) > 5 and lines == list(range(lines[0], lines[-1] + 1))
