"""How a run ended: its result, and the exceptions for the runs that did not end well."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any

from ..backends.interface import Stop, WarpState
from ..backends.program import Location
from ..config import Config
from ..errors import OutOfBounds, VortexError
from ..isa.control import Cause

if TYPE_CHECKING:
    from ..observe.energy.report import Energy
    from ..observe.profile.report import Profile

_ADDRESS_CAUSES = (
    Cause.NULL_ACCESS,
    Cause.MISALIGNED_ACCESS,
    Cause.BUS_ERROR,
    Cause.BAD_JUMP,
    Cause.STACK_OVERRUN,
)


@dataclass(frozen=True, kw_only=True)
class Result:
    """The output and the counters of one run."""

    #: The program's exit code as a signed word, or the status of the `RunError` that ended it.
    exit_code: int
    console: str
    #: From reset until the GPU was idle and memory held every store.
    cycles: int
    #: The hardware's counters by name, summed over the cores.
    counters: dict[str, int] = field(repr=False)
    #: Wall-clock time of the simulation, without its build.
    seconds: float
    warnings: tuple[str, ...] = ()
    config: Config = field(repr=False)
    #: Where the cycles went, if the device was asked to profile.
    profile: "Profile | None" = field(default=None, repr=False, compare=False)
    #: By unit, if the device was asked for it.
    energy: "Energy | None" = field(default=None, repr=False)
    #: Whether the model ran it, as none of `rtl_launches`. It then has no cycles.
    fast_forwarded: bool = False

    @property
    def exit_status(self) -> int:
        """The exit code as a process can return it: a failure is never 0."""
        return self.exit_code % 256 or int(self.exit_code != 0)

    @property
    def warp_instructions(self) -> int:
        return self.counters["warp_instructions"]

    @property
    def thread_instructions(self) -> int:
        return self.counters["thread_instructions"]

    @property
    def lane_occupancy(self) -> float:
        """The share of the lanes that were active in an average instruction."""
        return self.thread_instructions / max(self.warp_instructions * self.config.threads, 1)

    @property
    def mean_memory_latency(self) -> float | None:
        """The cycles from a read at the memory port to its answer. Only a simulation of the RTL knows."""
        return latency_figure(self.counters).get("mean_memory_latency")

    @property
    def counts(self) -> dict[str, int]:
        """The figures that add up over runs."""
        return {"cycles": self.cycles, **self.counters, **(self.energy.figures() if self.energy else {})}

    def stats(self) -> dict[str, Any]:
        """The figures of the run, ready for JSON."""
        figures = {"exit_code": self.exit_code, **self.counts}
        return (
            figures
            | latency_figure(self.counters)
            | {
                "seconds": self.seconds,
                "warnings": list(self.warnings),
                "config": asdict(self.config),
            }
        )

    def __str__(self) -> str:
        rate = self.warp_instructions / max(self.cycles, 1)
        return (
            f"Exit code {self.exit_code} after {self.cycles:,} cycles: {self.warp_instructions:,} warp "
            f"instructions ({rate:.2f} a cycle) with {self.lane_occupancy:.0%} of the lanes active"
        )

    def _repr_html_(self) -> str:
        from ..observe.profile.notebook import run_summary

        return run_summary(str(self), self.counters, self.config.threads, self.profile, self.console)


def total_of(results: Sequence[Result]) -> Result:
    """Several launches of one device as one result, which has no profile."""
    energies = [result.energy for result in results if result.energy]
    return replace(
        results[-1],
        console="".join(result.console for result in results),
        cycles=sum(result.cycles for result in results),
        counters={name: sum(result.counters[name] for result in results) for name in results[-1].counters},
        seconds=sum(result.seconds for result in results),
        warnings=tuple(dict.fromkeys(text for result in results for text in result.warnings)),
        profile=None,
        energy=sum(energies[1:], energies[0]) if energies else None,
    )


def latency_figure(counters: Mapping[str, float]) -> dict[str, float]:
    """The mean latency as an entry of stats, if the counters have reads to take it from."""
    reads = counters.get("memory_reads")
    return {"mean_memory_latency": counters["memory_read_cycles"] / reads} if reads else {}


class RunError(VortexError):
    """A run that the program did not end itself. The device can run again afterwards."""

    def __init__(self, message: str, result: Result, warps: list[WarpState]) -> None:
        super().__init__(message)
        #: The console and the counters so far.
        self.result = result
        #: The warps that had not stopped.
        self.warps = warps

    def __reduce__(self) -> tuple[Any, ...]:
        # The default calls the constructor with the message alone, and so cannot leave a worker process.
        return type(self).__new__, (type(self), *self.args), self.__dict__


class Deadlock(RunError):
    """Every running warp waited for another."""

    exit_status = 124


class CycleLimit(RunError):
    """The run reached `max_cycles`."""

    exit_status = 124


class Disagreement(RunError):
    """In a program that `cc` built, lanes disagreed on a branch in explicit mode: some went the wrong way."""

    exit_status = 125


class HardwareFault(RunError):
    """An instruction could not be executed."""

    exit_status = 125

    def __init__(
        self, message: str, result: Result, warps: list[WarpState], stop: Stop, location: Location
    ) -> None:
        super().__init__(message, result, warps)
        self.cause = stop.cause
        self.core, self.warp, self.lane, self.pc = stop.core, stop.warp, stop.lane, stop.pc
        #: The address, instruction word, CSR number or rounding mode at fault.
        self.value = stop.value
        self.address = stop.value if stop.cause in _ADDRESS_CAUSES else None
        self.function, self.file, self.line = location


class StrayStore(HardwareFault, OutOfBounds):
    """A kernel stored outside its buffers. The simulator refused, as a bus would."""
