"""Joins each issued instruction with its results, for the trace."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable

import numpy as np

from ..backends.grid import Grid
from ..backends.program import Program
from ..config import Config
from ..isa.instructions import field_of, lookup
from .probe_arrays import Records
from .probes import Probe
from .settings import Recording
from .trace_formats import Traced, TraceFile
from .trace_source import SourceLines, WorkItems

_REGISTERS = 64


def target_of(word: int) -> int:
    """The register that an instruction writes, with the float ones from 32. 0 is none."""
    row = lookup(word)
    if row and row.has("fd"):
        return 32 + field_of(word, "rd")
    return field_of(word, "rd") if row and row.has("xd") else 0


class Tracer:
    """Writes one run's instructions in the order of issue, each once its register has been written.

    Writes to one register of one warp come in program order. So of the instructions before the window, it
    is enough to count how many writes each register is still owed.
    """

    def __init__(
        self, file: TraceFile, recording: Recording, config: Config, name: str,
        word_at: Callable[[int], int],
        program: Program | None, grid: Grid | None,
    ) -> None:  # fmt: skip
        self._file, self._config, self._word_at = file, config, word_at
        self._cycles = recording.cycles
        self._warps = None if recording.trace_warps is None else list(recording.trace_warps)
        self._targets: dict[int, int] = {}
        self._queue: deque[Traced] = deque()
        # By warp and register.
        self._owed: Counter[int] = Counter()
        self._writers: dict[int, deque[Traced]] = defaultdict(deque)
        self._access: list[int] | None = None
        self._lines = SourceLines(program, recording.trace_kernel, is_launch=grid is not None)
        self._items = WorkItems(config, grid) if recording.trace_items else None
        #: The instructions that were written.
        self.count = 0
        file.begin(name)

    def add(self, records: Records, limit: int | None) -> None:
        stop = self._cycles.stop if limit is None else min(limit, self._cycles.stop)
        if not len(records) or (records.cycle[0] >= stop and not self._queue):
            return
        records = records.of(Probe.ISSUE | Probe.WRITE | Probe.ACCESS)
        if self._warps is not None:
            records = records.where(np.isin(self._warps_of(records), self._warps))
        start = 0 if self._items else self._cycles.start
        self._skip(records.where(records.cycle < start))
        self._pair(records.where(records.cycle >= start), stop)
        done = []
        while self._queue and not self._queue[0].waiting:
            done.append(self._queue.popleft())
        self._add(done)

    def end(self, cycles: int) -> None:
        """After a fault, some instructions never get a result."""
        self._add(self._queue)
        self._file.end(cycles)

    def _add(self, instructions: Iterable[Traced]) -> None:
        if self._items:
            instructions = (
                each for each in self._items.label(instructions) if each.cycle >= self._cycles.start
            )
        kept = list(self._lines.label(instructions))
        self.count += len(kept)
        self._file.add(kept)

    def _warps_of(self, records: Records) -> np.ndarray:
        return records.core * self._config.warps + records.warp

    def _target_at(self, pc: int) -> int:
        if pc not in self._targets:
            self._targets[pc] = target_of(self._word_at(pc))
        return self._targets[pc]

    def _skip(self, records: Records) -> None:
        issues, writes = records.of(Probe.ISSUE), records.of(Probe.WRITE)
        writes = writes.where(writes.last)
        pcs, which = np.unique(issues.field(0), return_inverse=True)
        targets = np.array([self._target_at(pc) for pc in pcs.tolist()], np.intp)[which]
        for sign, some, registers in (1, issues, targets), (-1, writes, writes.detail):
            keys, counts = np.unique(self._warps_of(some) * _REGISTERS + registers, return_counts=True)
            self._owed.update(dict(zip(keys.tolist(), (sign * counts).tolist(), strict=True)))

    def _pair(self, records: Records, stop: int) -> None:
        if not len(records):
            return
        words, threads, warps = records.words.tolist(), self._config.threads, self._config.warps
        columns = (
            records.start + 2, records.cycle, records.core, records.warp, records.detail, records.last,
            records.are(Probe.ISSUE), records.are(Probe.WRITE),
        )  # fmt: skip
        rows = zip(*(column.tolist() for column in columns), strict=True)
        for at, cycle, core, warp, register, last, issues, writes in rows:
            first_key = (core * warps + warp) * _REGISTERS
            if writes:
                self._write(first_key + register, last, words[at], words[at + 1 : at + 1 + threads])
            elif not issues:
                # An access comes just before the issue of its cycle.
                self._access = words[at + 1 : at + 1 + 2 * threads]
            elif cycle < stop:
                pc = words[at]
                target = self._target_at(pc)
                item = Traced(cycle, core, warp, pc, words[at + 1], self._word_at(pc), target, self._access)
                self._access, item.waiting = None, bool(target)
                self._queue.append(item)
                if target:
                    self._writers[first_key + target].append(item)

    def _write(self, key: int, last: bool, mask: int, values: list[int]) -> None:
        if self._owed[key] > 0:
            self._owed[key] -= last
        elif writers := self._writers[key]:
            item = writers[0]
            if item.written:
                values = [values[lane] if mask >> lane & 1 else old for lane, old in enumerate(item.values)]
            item.values = values
            item.written |= mask
            if last:
                writers.popleft().waiting = False
