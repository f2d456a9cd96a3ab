from array import array
from itertools import chain

from hypothesis import given
from hypothesis import strategies as st

from tests.support import TINY
from vortex_hdl.backends.model import ModelBackend
from vortex_hdl.host.server.spans import gather, scatter
from vortex_hdl.isa.memory_map import USER_BASE
from vortex_hdl.runtime.launch.heap import Heap


class Memory(ModelBackend):
    """Stands in for a device and its backend, and notes each access."""

    def __init__(self, size, *, takes_rows=False):
        self.bytes, self.reads, self.writes = bytearray(n % 251 for n in range(size)), [], []
        self.backend, self.moves_rows = self, lambda rows: takes_rows

    def read(self, address, size):
        self.reads.append((address - USER_BASE, size))
        return bytes(self.bytes[address - USER_BASE :][:size])

    def write(self, address, data):
        self.writes.append((address - USER_BASE, len(data)))
        self.bytes[address - USER_BASE : address - USER_BASE + len(data)] = data


def table(entries):
    """Of offsets, widths, heights and gaps between rows."""
    rows = ((USER_BASE + offset, width, height, width + gap) for offset, width, height, gap in entries)
    return array("Q", chain(*rows)).tobytes()


def heap_of(*blocks):
    heap = Heap(ModelBackend(TINY))
    for offset, size in blocks:
        heap.reserve(USER_BASE + offset, size)
    return heap


ENTRIES = st.tuples(st.integers(0, 130), st.integers(1, 20), st.integers(1, 4), st.integers(0, 12))


@given(st.lists(ENTRIES), st.integers(0, 16), st.booleans())
def test_rows_move_as_they_would_one_by_one(entries, gap, takes_rows):
    heap = heap_of((0, 100), (120, 100))
    memory, expected = Memory(256, takes_rows=takes_rows), Memory(256).bytes
    spans = [
        (at + row * (size + space), size) for at, size, height, space in entries for row in range(height)
    ]
    before = b"".join(expected[at : at + size] for at, size in spans)
    assert gather(memory, heap, table(entries), gap) == before
    pieces = [bytes((index + n) % 256 for n in range(size)) for index, (_, size) in enumerate(spans)]
    scatter(memory, heap, table(entries), b"".join(pieces), gap)
    for (at, size), piece in zip(spans, pieces, strict=True):
        expected[at : at + size] = piece
    assert memory.bytes == expected


def test_ten_thousand_rows_take_one_access_each_way():
    memory, heap, rows = Memory(320_000), heap_of((0, 320_000)), table([(0, 16, 10_000, 16)])
    scatter(memory, heap, rows, bytes(160_000), 128)
    assert len(memory.reads) == len(memory.writes) == 1
    assert gather(memory, heap, rows, 128) == bytes(160_000) and len(memory.reads) == 2


def test_a_write_leaves_alone_the_block_between_two_others():
    memory = Memory(24)
    scatter(memory, heap_of((0, 8), (8, 8), (16, 8)), table([(0, 8, 2, 8)]), bytes(16), 128)
    assert (memory.reads, memory.writes) == ([], [(0, 8), (16, 8)])


def test_a_backend_that_moves_rows_is_spared_the_bytes_between_them():
    memory, heap, rows = Memory(4096, takes_rows=True), heap_of((0, 4096)), table([(0, 4, 8, 500)])
    scatter(memory, heap, rows, gather(memory, heap, rows, 8192), 8192)
    assert memory.reads == memory.writes == [(504 * row, 4) for row in range(8)]
