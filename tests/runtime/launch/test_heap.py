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
