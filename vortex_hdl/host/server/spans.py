"""Moves many spans of device memory in few accesses, since each access is a round trip to the GPU.

A table lists `Rows`, each as four 64-bit numbers. The bytes of all its rows follow one another.
"""

import io
import struct
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, starmap

from ...backends.interface import CHUNK_BYTES
from ...backends.rows import Rows
from ...runtime.device import Device
from ...runtime.launch.heap import Heap

#: Moving this many bytes costs about as much as one more round trip.
SIMULATOR_GAP, BOARD_GAP = 8192, 128

#: For an address, the one that an access from there should not pass.
Limit = Callable[[int], int]


def gather(device: Device, heap: Heap, table: bytes, gap: int) -> bytes:
    pieces: list[bytes] = []
    for direct, entries in _parts(device, heap, table):
        if direct:
            pieces += map(device.backend.read_rows, entries)
            continue
        for cluster in _clusters(entries, gap, lambda start: start + CHUNK_BYTES):
            start, size = cluster[0].address, cluster[-1].end - cluster[0].address
            data = device.read(start, size)
            pieces += [rows.pick(data, start) for rows in cluster] if _size(cluster) < size else [data]
    return b"".join(pieces)


def scatter(device: Device, heap: Heap, table: bytes, data: bytes, gap: int) -> None:
    """The bytes between rows are read and written back. So an access stays within one block: a running
    kernel may be changing another."""

    def limit(start: int) -> int:
        block = heap.find(start)
        return min(block.end, start + CHUNK_BYTES) if block else start

    take = io.BytesIO(data).read
    for direct, entries in _parts(device, heap, table):
        if direct:
            for rows in entries:
                device.backend.write_rows(rows, take(rows.size))
            continue
        for cluster in _clusters(entries, gap, limit):
            start, size = cluster[0].address, cluster[-1].end - cluster[0].address
            if _size(cluster) < size:
                merged = bytearray(device.read(start, size))
                for rows in cluster:
                    rows.place(take(rows.size), merged, start)
                device.write(start, merged)
            else:
                device.write(start, take(size))


def _size(cluster: list[Rows]) -> int:
    return sum(rows.size for rows in cluster)


def _parts(device: Device, heap: Heap, table: bytes) -> Iterator[tuple[bool, Iterable[Rows]]]:
    """Runs of entries, each with whether the backend moves its rows itself."""

    def is_direct(rows: Rows) -> bool:
        block = rows.height > 1 and rows.pitch > rows.width and heap.find(rows.address)
        return bool(block and rows.end <= block.end and device.backend.moves_rows(rows))

    return groupby(starmap(Rows, struct.iter_unpack("=4Q", table)), is_direct)


def _clusters(entries: Iterable[Rows], gap: int, limit: Limit) -> Iterator[list[Rows]]:
    """Lists of ascending rows that lie close enough together for one access."""
    cluster: list[Rows] = []
    end = last = 0
    for address, width, height, pitch in entries:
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
