"""Moves many spans of device memory in few accesses, since each access is a round trip to the GPU.

A table lists `Rows`, each as four 64-bit numbers. The bytes of all its rows follow one another.
"""

import struct
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ...backends.interface import CHUNK_BYTES
from ...runtime.device import Device
from ...runtime.launch.heap import Heap

#: Moving this many bytes costs about as much as one more round trip.
SIMULATOR_GAP, BOARD_GAP = 8192, 128

#: For an address, the one that an access from there should not pass.
Limit = Callable[[int], int]


class Rows(NamedTuple):
    """Spans of one size, at a distance that is at least that size."""

    address: int
    width: int
    height: int
    pitch: int

    @property
    def end(self) -> int:
        return self.address + (self.height - 1) * self.pitch + self.width

    def within(self, data: bytes | bytearray, start: int) -> np.ndarray[Any, Any]:
        """Their view of the bytes of memory from `start` on."""
        return np.ndarray((self.height, self.width), np.uint8, data, self.address - start, (self.pitch, 1))


def gather(device: Device, table: bytes, gap: int) -> bytes:
    pieces = []
    for cluster in _clusters(table, gap, lambda start: start + CHUNK_BYTES):
        start = cluster[0].address
        data = device.read(start, cluster[-1].end - start)
        pieces += [rows.within(data, start).tobytes() for rows in cluster]
    return b"".join(pieces)


def scatter(device: Device, heap: Heap, table: bytes, data: bytes, gap: int) -> None:
    """The bytes between rows are read and written back. So an access stays within one block: a running
    kernel may be changing another."""

    def limit(start: int) -> int:
        block = heap.find(start)
        return min(block.end, start + CHUNK_BYTES) if block else start

    source = np.frombuffer(data, np.uint8)
    for cluster in _clusters(table, gap, limit):
        start, size = cluster[0].address, cluster[-1].end - cluster[0].address
        has_gaps = size > sum(rows.width * rows.height for rows in cluster)
        merged = bytearray(device.read(start, size) if has_gaps else size)
        for rows in cluster:
            target = rows.within(merged, start)
            target[:], source = source[: target.size].reshape(target.shape), source[target.size :]
        device.write(start, merged)


def _clusters(table: bytes, gap: int, limit: Limit) -> Iterator[list[Rows]]:
    """Lists of ascending rows that lie close enough together for one access."""
    cluster: list[Rows] = []
    end = last = 0
    for address, width, height, pitch in struct.iter_unpack("=4Q", table):
        while height:
            if not (end <= address <= end + gap and address + width <= last):
                if cluster:
                    yield cluster
                cluster, last = [], limit(address)
            more = max(last - address - width, 0) // pitch if pitch - width <= gap else 0
            rows = Rows(address, width, min(1 + more, height), pitch)
            cluster.append(rows)
            address, height, end = address + rows.height * pitch, height - rows.height, rows.end
    if cluster:
        yield cluster
