"""Counts for each instruction: its issues, the stalls that it is blamed for, and its accesses."""

import numpy as np

from ...config import Config, Sizes, log2
from ..probe_arrays import Array, Records, count_lanes
from ..probes import Probe
from .causes import SLOT_KINDS

#: In the order of the probe's numbers.
PASS_KINDS = ("hits", "misses", "stores", "local", "single")
#: The columns after those of the slots' Counters.
FIGURES = ("lanes", "accesses", "passes", "uncoalesced", "conflicts", *PASS_KINDS)
COLUMNS = {name: SLOT_KINDS + index for index, name in enumerate(FIGURES)}


class Tally:
    """`counts` has a row for each of the sorted `pcs`."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self.pcs = np.zeros(1, np.uint32)
        self.counts = np.zeros((1, SLOT_KINDS + len(FIGURES)), np.int64)
        # For each core, the accesses whose last pass is to come (PC, lanes, lines), and their passes so far.
        self._accesses = [np.zeros((0, 3), np.int64)] * config.cores
        self._passes = [np.zeros(0, np.intp)] * config.cores

    def add_slots(self, pcs: Array, kinds: Array, lanes: Array) -> None:
        rows = self._rows(pcs)
        counts = np.bincount(rows * SLOT_KINDS + kinds, minlength=len(self.pcs) * SLOT_KINDS)
        self.counts[:, :SLOT_KINDS] += counts.reshape(-1, SLOT_KINDS)
        self._add("lanes", rows, lanes)

    def add_accesses(self, records: Records) -> None:
        """A core's passes come in the order of its accesses, and an access in the cycle of its issue."""
        records = records.of(Probe.ISSUE | Probe.ACCESS | Probe.PASS)
        is_pass = records.are(Probe.PASS)
        passes, others = records.where(is_pass), records.where(~is_pass)
        places = np.flatnonzero(others.are(Probe.ACCESS))
        accesses, pcs = others.where(places), others.where(places + 1).field(0)
        table = np.stack([pcs, count_lanes(accesses.field(0)), self._count_lines(accesses)], axis=1)
        access_cores, pass_cores, kinds, ends = accesses.core, passes.core, passes.detail, passes.last
        for core in range(self._config.cores):
            mine = pass_cores == core
            self._pair(core, table[access_cores == core], kinds[mine], ends[mine])

    def _pair(self, core: int, accesses: Array, kinds: Array, is_last: Array) -> None:
        accesses = np.concatenate([self._accesses[core], accesses])
        ends = (np.flatnonzero(is_last) + 1 + len(self._passes[core]))[: len(accesses)]
        kinds = np.concatenate([self._passes[core], kinds])
        used = ends[-1] if len(ends) else 0
        self._accesses[core], self._passes[core] = accesses[len(ends) :], kinds[used:]
        if not used:
            return
        pcs, lanes, lines = accesses[: len(ends)].T
        rows, passes = self._rows(pcs.astype(np.uint32)), np.diff(ends, prepend=0)
        self._add("accesses", rows, None)
        self._add("passes", rows, passes)
        pass_rows = np.repeat(rows, passes)
        for kind, name in enumerate(PASS_KINDS):
            self._add(name, pass_rows[kinds[:used] == kind], None)

        # Of the passes beyond those that so many lanes need, some reach further lines, and the rest meet a
        # bank again. Local memory has no lines, and atomics and I/O go lane by lane wherever they point.
        last_kind = kinds[ends - 1]
        needed = np.minimum(-(-lanes // Sizes(self._config).banks), passes)
        needed = np.where(last_kind == PASS_KINDS.index("single"), passes, needed)
        for_lines = np.where(last_kind == PASS_KINDS.index("local"), needed, lines.clip(needed, passes))
        self._add("uncoalesced", rows, for_lines - needed)
        self._add("conflicts", rows, passes - for_lines)

    def _count_lines(self, accesses: Records) -> Array:
        lanes = np.arange(self._config.threads)
        lines = accesses.words[accesses.start[:, None] + 3 + lanes] >> log2(self._config.line_bytes)
        active = accesses.field(0)[:, None] >> lanes & 1
        # Idle lanes become 0, which sorts first and is no line.
        lines = np.sort((lines + 1) * active, axis=1)
        return np.count_nonzero(np.diff(lines, axis=1, prepend=0), axis=1)

    def _add(self, name: str, rows: Array, amounts: Array | None) -> None:
        self.counts[:, COLUMNS[name]] += np.bincount(rows, amounts, len(self.pcs)).astype(np.int64)

    def _rows(self, pcs: Array) -> Array:
        rows = self.pcs.searchsorted(pcs)
        if len(new := np.unique(pcs[self.pcs.take(rows, mode="clip") != pcs])):
            places = self.pcs.searchsorted(new)
            self.pcs, self.counts = np.insert(self.pcs, places, new), np.insert(self.counts, places, 0, 0)
            rows = self.pcs.searchsorted(pcs)
        return rows
