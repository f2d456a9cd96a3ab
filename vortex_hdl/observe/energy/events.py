"""What is counted of a run, beyond the hardware's counters."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from enum import Enum

import numpy as np

from ...config import Config, Sizes
from ...isa.instructions import INSTRUCTIONS, MemoryOp, lookup
from ..probe_arrays import Records, count_lanes
from ..probes import Probe


def _kind_of(operation: Enum) -> str:
    """`float_divide` for a FloatDivideOp, and so on. Loads and stores are told apart."""
    if operation in (MemoryOp.LOAD, MemoryOp.STORE):
        return operation.name.lower()
    if operation is MemoryOp.FENCE:
        return "control"
    return "_".join(re.findall("[A-Z][a-z]+", type(operation).__name__.removesuffix("Op"))).lower()


KINDS = tuple(dict.fromkeys(_kind_of(row.operation) for row in INSTRUCTIONS))
EVENTS = (
    *(f"{kind}_{what}" for kind in KINDS for what in ("instructions", "threads")),
    "icache_fill_words",
    "dcache_fill_passes",
)


class EventCounter:
    """Follows one run. Its memory grows with the program's code, and not with its time."""

    def __init__(self, config: Config, word_at: Callable[[int], int]) -> None:
        self._config, self._word_at = config, word_at
        self._counts = Counter[str]()

    def add(self, records: Records, limit: int | None) -> None:
        if limit is not None:
            records = records.where(records.cycle < limit)
        issues = records.of(Probe.ISSUE)
        pcs, rows, counts = np.unique(issues.field(0), return_inverse=True, return_counts=True)
        threads = np.bincount(rows, count_lanes(issues.field(1)), len(pcs))
        for pc, count, active in zip(pcs.tolist(), counts.tolist(), threads.tolist(), strict=True):
            if row := lookup(self._word_at(pc)):
                kind = _kind_of(row.operation)
                self._counts.update({f"{kind}_instructions": count, f"{kind}_threads": int(active)})

    def events(self, counters: Mapping[str, int]) -> dict[str, int]:
        sizes = Sizes(self._config)
        lines = counters["dcache_misses"] + counters["dcache_prefetches"]
        return {name: self._counts[name] for name in EVENTS} | {
            "icache_fill_words": counters["icache_misses"] * sizes.line_words,
            "dcache_fill_passes": lines * sizes.line_words // sizes.banks,
        }
