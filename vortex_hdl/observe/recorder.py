"""Hands the probes' records of each run to the trace, the profile and the count for energy."""

import logging
from collections.abc import Mapping
from contextlib import ExitStack
from functools import cache

from ..backends.grid import Grid
from ..backends.interface import Backend
from ..backends.options import Options
from ..backends.program import Program
from ..config import Config
from .energy.events import EventCounter
from .energy.report import Energy
from .energy.table import Table
from .probe_arrays import Splitter
from .profile.page import Page
from .profile.profiler import Profiler
from .profile.report import Profile
from .settings import Recording
from .trace import Tracer
from .trace_formats import open_trace

#: Records wait until there are enough to be worth numpy's overhead.
_BATCH_BYTES = 1 << 18


class Recorder:
    """`receive` observes a backend. A run calls `begin`, then `digest` as it goes, and then `end`."""

    def __init__(self, recording: Recording, config: Config, memory: Options) -> None:
        self._recording, self._config, self._memory = recording, config, memory
        self._page = None if recording.page is None else Page(recording.page)
        self._trace = None if recording.trace is None else open_trace(recording.trace, config)
        self._costs = Table.load(recording.energy, config) if recording.wants_energy else None
        self._waiting = bytearray()
        self._traced_any = self.running = False

    def receive(self, words: memoryview) -> None:
        self._waiting += words

    def begin(self, backend: Backend, name: str, program: Program | None, grid: Grid | None) -> None:
        @cache
        def word_at(pc: int) -> int:
            return int.from_bytes(backend.read(pc & ~3, 4), "little")

        recording, config = self._recording, self._config
        self._waiting.clear()
        self._splitter = Splitter(config)
        traced = not grid or recording.trace_kernel in (None, name)
        self._tracer = (
            Tracer(self._trace, recording, config, name, word_at, program, grid)
            if self._trace and traced
            else None
        )
        self._profiler = (
            Profiler(config, name, program, word_at, recording.cycles) if recording.profile else None
        )
        self._counter = self._costs and EventCounter(config, word_at)
        self.running = True

    def digest(self) -> None:
        if len(self._waiting) >= _BATCH_BYTES:
            self._digest(None)

    def end(self, cycles: int, counters: Mapping[str, int], *, stopped: bool) -> Profile | None:
        """What a GPU that was `stopped` did after `cycles` is left out."""
        self.running = False
        self._digest(cycles if stopped else None)
        if self._tracer:
            self._tracer.end(cycles)
            self._traced_any |= self._tracer.count > 0
        elif self._trace:
            self._trace.skip()
        profile = self._profiler and self._profiler.profile(cycles, counters, self._memory)
        if profile and self._page:
            self._page.add(profile)
        return profile

    def energy(self, cycles: int, counters: Mapping[str, int]) -> Energy | None:
        """Of the run that has just ended."""
        if not self._costs or not self._counter:
            return None
        return self._costs.energy(cycles, counters, self._counter.events(counters))

    def close(self) -> None:
        if (kernel := self._recording.trace_kernel) and not self._traced_any:
            logging.getLogger("vortex_hdl").warning("Warning: The trace is empty: no code of %r ran", kernel)
        with ExitStack() as files:
            for output in filter(None, (self._page, self._trace)):
                files.callback(output.file.close)

    def _digest(self, limit: int | None) -> None:
        if not self._waiting:
            return
        records = self._splitter.split(bytes(self._waiting))
        self._waiting.clear()
        if self._tracer:
            self._tracer.add(records, limit)
        if self._profiler:
            self._profiler.add(records, limit)
        if self._counter:
            self._counter.add(records, limit)
