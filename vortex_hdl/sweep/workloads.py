"""What a sweep runs at each point. A workload is pickled, to reach the process that runs it."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from ..backends.dram.part import FIXED
from ..backends.program import Program
from ..config import Config
from ..errors import InputError, VortexError
from ..files import PathLike
from ..runtime.device import Device
from ..tools.cache import digest, digest_sources

#: `cycles`, the hardware's counters and any `warnings`. A host command also has `programs`, a digest of what
#: the GPU ran.
Figures = dict[str, Any]


class Workload(ABC):
    #: Whether the work may depend on files that `fingerprint` cannot know of.
    has_hidden_inputs = False

    @abstractmethod
    def fingerprint(self) -> str:
        """Changes when the work does."""

    @abstractmethod
    def run(self, config: Config, options: dict[str, Any], energy: bool | PathLike) -> Figures:
        """`options` and `energy` are Device's. Raises a VortexError if the work fails."""


@dataclass(frozen=True)
class ProgramWorkload(Workload):
    program: Program
    #: Addresses, and the bytes to put there first.
    loads: list[tuple[int, bytes]]

    def fingerprint(self) -> str:
        pieces = [*self.program.segments, *self.loads]
        return digest(str(self.program.entry), *(part for at, data, *_ in pieces for part in (str(at), data)))

    def run(self, config: Config, options: dict[str, Any], energy: bool | PathLike) -> Figures:
        with Device(config, console=lambda _: None, energy=energy, **options) as device:
            device.load(self.program)
            for address, data in self.loads:
                device.write(address, data)
            result = device.run()
        if result.exit_code:
            raise VortexError(f"The program exited with code {result.exit_code}")
        return {**result.counts, **_warnings(result.warnings)}


@dataclass(frozen=True)
class BenchWorkload(Workload):
    kernels: list[str]

    def fingerprint(self) -> str:
        return digest(*self.kernels)

    def run(self, config: Config, options: dict[str, Any], energy: bool | PathLike) -> Figures:
        from ..bench import suite

        options = dict(options)
        memory = suite.MemoryTiming(
            options.pop("memory_latency"), options.pop("memory_bandwidth"), options.pop("memory", FIXED)
        )
        rows = suite.rows_of(self.kernels, [config], [memory])
        if len(rows) < len(self.kernels):
            raise InputError("The kernels in C run on one core; on several, choose from the group opencl")
        counts = {}
        for row in rows:
            measurement = suite.measure(row, energy=energy, **options)
            if measurement.failure:
                raise VortexError(f"{row.kernel}: {measurement.failure}")
            counts[row.kernel] = measurement.result.counts
        figures = Counter[str]()
        for name in ("cycles", "energy_pj") if energy else ("cycles",):
            by_kernel = {f"{name}_{kernel}": own[name] for kernel, own in counts.items()}
            mean = geometric_mean(by_kernel.values()) if all(by_kernel.values()) else 0
            figures.update({f"geomean_{name}": round(mean), **by_kernel})
        for own in counts.values():
            figures.update(own)
        return dict(figures)


@dataclass(frozen=True)
class HostWorkload(Workload):
    """A command that runs as after `env`. Its figures are the totals of all its processes' launches."""

    command: list[str]
    directory: str

    has_hidden_inputs = True

    def fingerprint(self) -> str:
        if not (program := shutil.which(self.command[0])):
            raise InputError(f"Cannot run {self.command[0]}: there is no such program")
        files = [Path(word) for word in (program, *self.command[1:]) if os.path.isfile(word)]
        return digest(*self.command, self.directory, digest_sources(*files))

    def run(self, config: Config, options: dict[str, Any], energy: bool | PathLike) -> Figures:
        from ..host.libraries import host_environment
        from ..runtime.environment import Settings

        totals, programs, warnings = Counter[str](), set[str](), set[str]()
        with tempfile.TemporaryDirectory() as scratch:
            outputs = {"stats": os.path.join(scratch, "%p.json"), "energy": energy}
            settings = Settings(config, options, outputs)
            environment = os.environ | host_environment() | settings.environment()
            status = subprocess.run(
                self.command, cwd=self.directory, env=environment, stdin=subprocess.DEVNULL, stdout=sys.stderr
            ).returncode
            if status:
                raise HostFailure(f"The command ended with status {status}")
            for path in Path(scratch).glob("[0-9]*.json"):
                stats = json.loads(path.read_text())
                totals.update({name: value for name, value in stats.items() if isinstance(value, int)})
                totals["launches"] += len(stats["launches"])
                programs.update(stats["programs"])
                warnings.update(*(launch["warnings"] for launch in stats["launches"]))
        if not totals:
            raise HostFailure("The command launched no kernel on this GPU")
        return {**totals, "programs": "p" + digest(*sorted(programs)), **_warnings(warnings)}


def _warnings(texts: Collection[str]) -> Figures:
    return {"warnings": " ".join(sorted(texts))} if texts else {}


class HostFailure(VortexError):
    """The command's own output may say why."""
