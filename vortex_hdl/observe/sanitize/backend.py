"""A backend that runs the model, with the sanitizer watching it."""

from ctypes import CDLL, byref, c_uint64
from functools import cache
from pathlib import Path

from ...backends.control import stack_size
from ...backends.interface import Launch, Outcome, Progress
from ...model import tables
from ...model.library import Native, load_library, spans
from ...model.machine import span_finder
from ..watching import Modelled, Watcher
from .records import CALLERS, RECORDS, Deed, Finding, Mistake, RunLayout
from .report import Report

#: The first finding may be the effect of a mistake that shows later, so a run goes on for this many cycles.
_GRACE_CYCLES = 200_000


@cache
def _library() -> CDLL:
    own = tables.header(
        tables.constant("CALLERS", CALLERS),
        *map(tables.enum, (Mistake, Deed)),
        *map(tables.structure, RECORDS),
    )
    return load_library("the sanitizer", Path(__file__).with_name("native"), {"sanitizer_tables.h": own})


class SanitizedBackend(Watcher):
    """`finish` raises the findings, so that the console up to them is shown."""

    def __init__(self, inner: Modelled) -> None:
        super().__init__(inner)
        self._shadow = Native(_library(), "shadow")
        self._run: Native | None = None

    def write(self, address: int, data: bytes) -> None:
        super().write(address, data)
        self._shadow.work("fill", address, c_uint64(len(data)), True)

    def clear(self, address: int, size: int) -> None:
        super().clear(address, size)
        self._shadow.work("fill", address, c_uint64(size), True)

    def forget(self, address: int, size: int) -> None:
        self._shadow.work("fill", address, c_uint64(size), False)

    def start(self, launch: Launch) -> None:
        super().start(launch)
        config, bounds = self.machine.config, launch.bounds
        regions = [region for region in bounds.named if region.size] if bounds else []
        layout = RunLayout(
            launch.stack_top, stack_size(config, launch), launch.stack_stride, launch.grid is not None
        )
        self._find = span_finder(bounds.find if bounds else None)
        extents = spans(range(region.address, region.end) for region in regions)
        self._run = Native(
            _library(), "sanitizer", self.machine, self._shadow, byref(layout), *extents, self._find
        )
        self.report = Report(self.machine, launch, regions, self.name, self.program)
        self._deadline: int | None = None

    def findings(self) -> list[Finding]:
        return self._run.records("findings", Finding) if self._run else []

    def advance(self, cycles: int) -> Progress:
        if self._deadline is not None:
            cycles = min(cycles, _GRACE_CYCLES)
        progress = super().advance(cycles)
        if self._deadline is None and self.findings():
            self._deadline = progress.cycles + _GRACE_CYCLES
        over = self._deadline is not None and progress.cycles >= self._deadline
        return progress._replace(finished=progress.finished or over)

    def finish(self) -> Outcome:
        outcome = super().finish()
        findings, self._run = self.findings(), None
        if findings:
            raise self.report.error(findings)
        return outcome
