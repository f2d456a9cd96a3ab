"""The rows of the benchmark, and how one is measured."""

import csv
from collections import ChainMap
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ..backends.dram.part import FIXED
from ..backends.options import Options
from ..config import Config
from ..errors import InputError
from ..runtime.device import Device
from ..runtime.result import Result, RunError
from .apps import APPS
from .c_kernels import COMPARED, PATTERNS
from .matrix import MATRIX
from .opencl_kernels import OPENCL
from .polybench import LARGE_SUFFIX, POLYBENCH, POLYBENCH_LARGE

#: Those that run unless others are named, and whose cycles are recorded.
KERNELS = COMPARED | PATTERNS | OPENCL | APPS
GROUPS = {"vortex": COMPARED, "patterns": PATTERNS, "opencl": OPENCL, "apps": APPS, "matrix": MATRIX}
GROUPS |= {"polybench": POLYBENCH, f"polybench{LARGE_SUFFIX}": POLYBENCH_LARGE}
_EVERY = ChainMap[str, Any](POLYBENCH_LARGE, POLYBENCH, MATRIX, KERNELS)

#: The presets that have the two shapes at which Vortex was measured, 4x4 and 8x8.
PRESETS = "vortex", "default"
#: Far more than any row takes on working hardware, at any shape and the usual latencies.
MOST_CYCLES = 100_000_000


class MemoryTiming(NamedTuple):
    latency: int = Options.memory_latency
    bandwidth: int = Options.memory_bandwidth
    #: A DRAM leaves the other two as they are by default.
    name: str = FIXED


#: The two that Vortex was measured with, and a board's SDRAM.
MEMORIES = MemoryTiming(20), MemoryTiming(100), MemoryTiming(20, 2)


class Row(NamedTuple):
    kernel: str
    config: Config
    memory: MemoryTiming

    @property
    def shape(self) -> str:
        cores = f"{self.config.cores}x" if self.config.cores > 1 else ""
        return f"{cores}{self.config.warps}x{self.config.threads}"


class VortexCycles(NamedTuple):
    default: int
    #: The default build of Vortex 3.0.
    v3: int
    #: The least of the five builds that were measured.
    best: int
    warp_instructions: int


@dataclass(frozen=True)
class Measurement:
    row: Row
    result: Result
    #: What went wrong, if anything did.
    failure: str | None
    #: Vortex's figures, if it was measured under the same conditions.
    vortex: VortexCycles | None


def standard_configs(**changes: Any) -> list[Config]:
    return [Config.preset(name).replace(**changes) for name in PRESETS]


def select_kernels(patterns: Sequence[str]) -> list[str]:
    """The kernels that the names, groups and wildcards choose; KERNELS if there are none.

    The large sizes take long on the RTL, so a wildcard finds them only if it ends as they do.
    """
    if not patterns:
        return list(KERNELS)
    chosen, usual = set[str](), [*KERNELS, *MATRIX, *POLYBENCH]
    for pattern in patterns:
        names = POLYBENCH_LARGE if pattern.endswith(LARGE_SUFFIX) else usual
        matches = GROUPS.get(pattern) or [name for name in names if fnmatchcase(name, pattern)]
        if not matches:
            raise InputError(
                f"No benchmark is called {pattern!r}. The groups are {', '.join(GROUPS)}; "
                f"the kernels are {', '.join(usual)}"
            )
        chosen.update(matches)
    return [name for name in _EVERY if name in chosen]


def rows_of(
    kernels: Sequence[str], configs: Sequence[Config], memories: Sequence[MemoryTiming] = MEMORIES
) -> list[Row]:
    """The images give every core the same work, so on several cores only the OpenCL kernels have rows."""
    return [
        Row(kernel, config, memory)
        for kernel in kernels
        for config in configs
        for memory in memories
        if config.cores == 1 or kernel not in COMPARED | PATTERNS
    ]


def measure(row: Row, *, backend: str = "verilator", **device_options: Any) -> Measurement:
    """Runs a row on a device of its own, so that no row depends on the one before."""
    latency, bandwidth, memory = row.memory
    device_options["max_cycles"] = device_options.get("max_cycles") or MOST_CYCLES
    with Device(
        row.config,
        backend,
        memory=memory,
        memory_latency=latency,
        memory_bandwidth=bandwidth,
        **device_options,
    ) as device:
        try:
            result, right = _EVERY[row.kernel].run(device)
            failure = None if right else "Memory does not hold the expected result"
        except RunError as error:
            result, failure = error.result, str(error)
    # The model has no cycles, and a board has a memory of its own.
    comparable = backend in ("verilator", "cocotb") and row.memory == MemoryTiming(latency)
    key = row.kernel, row.config.warps, row.config.threads, latency
    return Measurement(row, result, failure, vortex_cycles().get(key) if comparable else None)


@cache
def vortex_cycles() -> dict[tuple[str, int, int, int], VortexCycles]:
    """By kernel, warps, threads and latency."""
    with Path(__file__).with_name("vortex-cycles.csv").open(newline="") as file:
        builds: dict[tuple[str, int, int, int], dict[str, dict[str, str]]] = {}
        for line in csv.DictReader(file):
            key = line["kernel"], int(line["warps"]), int(line["threads"]), int(line["latency"])
            builds.setdefault(key, {})[line["queues"]] = line
    return {
        key: VortexCycles(
            default=int(lines["default"]["cycles"]),
            v3=int(lines["v3"]["cycles"]),
            best=min(int(line["cycles"]) for line in lines.values()),
            warp_instructions=int(lines["default"]["warp_instructions"]),
        )
        for key, lines in builds.items()
    }
