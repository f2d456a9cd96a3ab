import cProfile
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import TINY
from vortex_hdl import InputError
from vortex_hdl.backends.model import ModelBackend
from vortex_hdl.isa.memory_map import STARTUP_ADDRESS, USER_BASE
from vortex_hdl.runtime.launch.heap import Heap


class SmallBackend(ModelBackend):
    heap_bytes = 4096

    def __init__(self):
        super().__init__(TINY)
        self.reserved = []

    def reserve(self, address, size):
        self.reserved.append((address, size))


def test_a_board_s_memory_can_be_filled_and_no_more():
    backend = SmallBackend()
    heap = Heap(backend)
    first, second = heap.allocate(1024), heap.allocate(3072)
    assert backend.reserved == [(first, 1024), (second, 3072)]
    with pytest.raises(InputError, match="no room for 1 bytes for x: 4,096 of its 4,096 are in use"):
        heap.allocate(1, "x")
    heap.free(first)
    assert heap.allocate(1024) == first


def test_reserved_ranges_are_avoided_and_may_lie_outside_the_heap():
    heap = Heap(SmallBackend())
    for address in 0x80, USER_BASE + 1, STARTUP_ADDRESS:
        heap.reserve(address, 200)
    assert heap.allocate(8) == USER_BASE + 256
    for address, size in (USER_BASE, 2), (USER_BASE + 200, 1), (0, 4), (0xFFFF_FFFF, 2), (0x100_0000, 0):
        with pytest.raises(InputError):
            heap.reserve(address, size)
    with pytest.raises(InputError, match="No block"):
        heap.free(USER_BASE + 2)


@given(st.lists(st.integers(-5, 1000)))
def test_blocks_stay_aligned_and_apart(steps):
    heap, held = Heap(ModelBackend(TINY)), {}
    for step in steps:
        if step > 0:
            address = heap.allocate(step)
            assert address not in held and address % 128 == 0
            held[address] = step
        elif held:
            address = list(held)[step % len(held)]
            heap.free(address)
            del held[address]
    assert heap.used == sum(held.values())
    assert all(first + held[first] < second for first, second in pairwise(sorted(held)))


@given(st.lists(st.tuples(st.sampled_from("arf"), st.integers(0, 3000), st.integers(1, 600))))
def test_a_new_block_keeps_clear_of_reserved_ones(steps):
    heap, held = Heap(ModelBackend(TINY)), {}
    for step, offset, size in steps:
        taken = {byte for block in held.values() for byte in block}
        span = range(USER_BASE + offset, USER_BASE + offset + size)
        if step == "a":
            address = heap.allocate(size)
            held[address] = range(address, address + size)
            assert taken.isdisjoint(range(address - 128, address + size + 128))
        elif step == "r" and taken.isdisjoint(span):
            heap.reserve(span.start, size)
            held[span.start] = span
        elif step == "f" and held:
            heap.free(held.pop(list(held)[offset % len(held)]).start)
    assert [(block.address, block.size) for block in heap] == sorted((at, len(held[at])) for at in held)


def test_margins_keep_blocks_far_apart_until_their_room_is_needed():
    heap = Heap(ModelBackend(TINY))
    first, second, _ = (heap.allocate(size) for size in (100 << 20, 16, 16))
    assert second - first == (200 << 20) + 128
    heap.allocate(heap.capacity - (210 << 20))
    assert first < heap.allocate(90 << 20) < second


def test_freed_neighbours_join_up():
    heap = Heap(SmallBackend())
    blocks = [heap.allocate(128) for _ in range(32)]
    for address in blocks[::2] + blocks[1::2]:
        heap.free(address)
    assert heap.allocate(4096) == USER_BASE


def test_the_work_of_a_call_does_not_grow_with_the_blocks():
    def calls_among(count):
        heap = Heap(ModelBackend(TINY))
        for address in [heap.allocate(16) for _ in range(count)][::2]:
            heap.free(address)
        with cProfile.Profile() as profile:
            heap.free(heap.allocate(1000))
        return sum(entry.callcount for entry in profile.getstats())

    assert calls_among(4000) < 2 * calls_among(40)
