"""What a device is asked to record of its runs."""

import os
from collections.abc import Collection
from dataclasses import dataclass

from ..config import Config
from ..errors import InputError
from ..files import PathLike, check_writable
from .probes import Probe

TRACE_SUFFIXES = (".json", ".txt")
EVERY_CYCLE = range(1 << 62)


@dataclass(frozen=True, kw_only=True)
class Recording:
    #: True for a profile in each Result, or a page that gets them too.
    profile: bool | PathLike | None = False
    trace: PathLike | None = None
    #: The cycles of each run that the trace has. A profile's exact timeline starts there too.
    trace_cycles: range | None = None
    #: The warps that the trace has. Those of core 1 follow those of core 0, and so on.
    trace_warps: Collection[int] | None = None
    #: The kernel whose own code the trace keeps to.
    trace_kernel: str | None = None
    #: Whether programs are built with hints, so that the trace can name each lane's work-item.
    trace_items: bool | None = None
    #: True for each Result's energy by the default costs, or the path of a table of others.
    energy: bool | PathLike | None = False

    @property
    def page(self) -> PathLike | None:
        return None if isinstance(self.profile, bool) else self.profile

    @property
    def wants_energy(self) -> bool:
        return self.energy is not None and self.energy is not False

    @property
    def cycles(self) -> range:
        return EVERY_CYCLE if self.trace_cycles is None else self.trace_cycles

    @property
    def probes(self) -> Probe:
        profiled = Probe.ISSUE | Probe.STALL | Probe.ACCESS | Probe.PASS if self.profile else Probe(0)
        profiled |= Probe.ISSUE if self.wants_energy else 0
        return profiled | (Probe.ISSUE | Probe.WRITE | Probe.ACCESS if self.trace else Probe(0))

    def check(self, backend: object, config: Config | None) -> None:
        for name, path in ("profile", self.page), ("trace", self.trace):
            if path is not None:
                if not isinstance(path, str | os.PathLike):
                    raise InputError(f"{name} must be the path of a file, not {path!r}")
                check_writable(path)
        if self.trace is not None and not os.fspath(self.trace).lower().endswith(TRACE_SUFFIXES):
            raise InputError(f"The name of a trace must end in .json or .txt, and {self.trace} does not")
        if self.wants_energy:
            self._check_energy(backend, config or Config())
        if self.probes and backend != "verilator":
            raise InputError(f"Traces and profiles need the verilator backend, not {backend}")
        if (cycles := self.trace_cycles) is not None:
            if not self.profile and self.trace is None:
                raise InputError("A window of cycles needs a trace or a profile")
            if not isinstance(cycles, range) or cycles.step != 1 or not 0 <= cycles.start < cycles.stop:
                raise InputError(f"trace_cycles must be a range of at least one cycle, not {cycles!r}")
        if self.trace is None and (self.trace_kernel is not None or self.trace_items):
            raise InputError("A choice of kernel, or showing work-items, needs a trace")
        if self.trace_kernel is not None and not (isinstance(self.trace_kernel, str) and self.trace_kernel):
            raise InputError(f"trace_kernel must be the name of a kernel, not {self.trace_kernel!r}")
        if self.trace_warps is not None:
            self._check_warps(config or Config())

    def _check_energy(self, backend: object, config: Config) -> None:
        from .energy.table import Table

        if backend != "verilator":
            raise InputError(f"Energy needs the verilator backend, not {backend}")
        Table.load(self.energy, config)

    def _check_warps(self, config: Config) -> None:
        if self.trace is None:
            raise InputError("A choice of warps needs a trace")
        if not isinstance(self.trace_warps, Collection) or not len(self.trace_warps):
            raise InputError(f"trace_warps must be a list of warps' numbers, not {self.trace_warps!r}")
        warps = range(config.cores * config.warps)
        for warp in self.trace_warps:
            if warp not in warps:
                raise InputError(f"Cannot trace warp {warp!r}: the warps are numbered 0 to {warps[-1]}")
