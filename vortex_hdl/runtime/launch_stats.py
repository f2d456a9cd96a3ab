"""The file of `env --stats`: the figures of each kernel launch, and their totals."""

import json
from collections import Counter
from dataclasses import asdict
from functools import cache
from threading import Lock
from weakref import finalize

from ..backends.program import Program
from ..observe.growing_file import GrowingFile
from ..tools.cache import digest
from .result import Result, latency_figure


class LaunchStats:
    def __init__(self, path: str) -> None:
        self._file = GrowingFile(path, '{"launches": [\n')
        self._totals: Counter[str] = Counter()
        self._programs: set[str] = set()
        self._lock = Lock()
        finalize(self, self._file.close)

    def note(self, program: Program) -> None:
        """A sweep learns from these digests whether a host command still runs the same code."""
        self._programs.add(digest(*(segment.data for segment in program.segments)))

    def add(self, name: str, backend: str, result: Result) -> None:
        """A launch that was fast-forwarded is listed, and left out of the totals."""
        figures = {**result.counts, "seconds": result.seconds}
        launch = json.dumps(
            {
                "kernel": name,
                "backend": "model" if result.fast_forwarded else backend,
                "exit_code": result.exit_code,
                **figures,
                **latency_figure(figures),
                "warnings": result.warnings,
            }
        )
        with self._lock:
            self._file.write(f",\n{launch}" if self._totals else launch)
            self._totals.update({"cycles": 0} if result.fast_forwarded else figures)
            settings = {"programs": sorted(self._programs), "config": asdict(result.config)}
            rest = json.dumps({**self._totals, **latency_figure(self._totals), **settings}, indent=2)
            self._file.complete(f"\n],{rest.removeprefix('{')}\n")


@cache
def launch_stats(path: str) -> LaunchStats:
    """All the devices of a process add to one file."""
    return LaunchStats(path)
