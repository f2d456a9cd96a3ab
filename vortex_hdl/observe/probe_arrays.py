"""The probes' records as numpy arrays, for readers that cannot afford a Python object for each."""

from typing import Any, NamedTuple

import numpy as np

from ..config import Config, Sizes, log2
from .probes import LAST, Probe

Array = np.ndarray[Any, Any]

#: The GPU is busy for this long after START before CYCLES begins to count.
_START_CYCLES = 2
_DOUBLINGS = 5


class Records(NamedTuple):
    """Records in the order in which they were made. `start` is the index of each in `words`."""

    words: Array
    start: Array
    cycle: Array

    def __len__(self) -> int:
        return len(self.start)

    def _byte(self, index: int) -> Array:
        return (self.words[self.start] >> 8 * index & 0xFF).astype(np.intp)

    @property
    def core(self) -> Array:
        return self._byte(1)

    @property
    def warp(self) -> Array:
        return self._byte(2)

    @property
    def detail(self) -> Array:
        """A stall's Counter, a pass's kind or a write's register."""
        return self._byte(3) & ~LAST

    @property
    def last(self) -> Array:
        return self._byte(3) >= LAST

    def field(self, index: int) -> Array:
        """A word of each record, counted from the first after its cycle."""
        return self.words[self.start + 2 + index]

    def are(self, probes: Probe) -> Array:
        return (int(probes) >> self._byte(0) & 1).astype(bool)

    def of(self, probes: Probe) -> "Records":
        return self.where(self.are(probes))

    def where(self, chosen: Array | slice) -> "Records":
        return Records(self.words, self.start[chosen], self.cycle[chosen])


class Splitter:
    """Finds the records of one run, and numbers their cycles as the CYCLES register does."""

    def __init__(self, config: Config) -> None:
        self._lengths = np.ones(256, np.intp)
        for probe, fields in {
            Probe.ISSUE: 2, Probe.WRITE: 1 + config.threads, Probe.ACCESS: 1 + 2 * config.threads,
            Probe.PASS: 0, Probe.STALL: 1, Probe.TRANSFER: 3 + Sizes(config).bus_bytes // 4,
        }.items():  # fmt: skip
            self._lengths[log2(probe)] = 2 + fields
        self._latest = 0

    def split(self, data: bytes) -> Records:
        words = np.frombuffer(data, np.uint32)
        start = self._starts(words)
        # A record has only the low word of its cycle.
        cycle = self._latest + (words[start + 1].astype(np.int64) - self._latest & 0xFFFF_FFFF)
        self._latest = int(cycle[-1])
        # Before that the cores have not been reset, and their probes mean nothing.
        first = int(np.searchsorted(cycle, _START_CYCLES))
        return Records(words, start[first:], cycle[first:] - _START_CYCLES)

    def _starts(self, words: Array) -> Array:
        """Where a record starts depends on all before it. Python walks in strides, and numpy fills them."""
        end = len(words)
        following = np.arange(end + 1)
        following[:end] += self._lengths.take(words.astype(np.uint8))
        np.minimum(following, end, out=following)
        stride = following
        for _ in range(_DOUBLINGS):
            stride = stride.take(stride)
        anchors, at = [], 0
        while at < end:
            anchors.append(at)
            at = stride.item(at)
        columns = [np.array(anchors)]
        while len(columns) < 1 << _DOUBLINGS:
            columns.append(following.take(columns[-1]))
        starts = np.stack(columns, axis=1).ravel()
        return starts[starts < end]


def count_lanes(masks: Array) -> Array:
    return (_ONES.take(masks & 0xFFFF) + _ONES.take(masks >> 16)).astype(np.int64)


_ONES = np.unpackbits(np.arange(1 << 16, dtype=np.uint16).view(np.uint8)).reshape(-1, 16).sum(1, np.uint8)
