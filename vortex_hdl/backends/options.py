"""What surrounds a simulated GPU: its memory, and what is recorded."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..errors import InputError
from ..files import PathLike
from .dram.part import FIXED, DramPart, find_dram
from .program import ADDRESS_SPACE

LONGEST_LATENCY = 1_000_000
LARGEST_BANDWIDTH = 1 << 16
LARGEST_SEED = ADDRESS_SPACE - 1
MOST_CYCLES = (1 << 63) - 1
#: The fields of `Options` that describe the memory system, which are arguments of `Device` too.
MEMORY_OPTIONS = ("memory", "memory_latency", "memory_bandwidth", "warm_caches")


@dataclass(frozen=True, kw_only=True)
class Options:
    #: "fixed", or a DRAM: a preset or a file.
    memory: PathLike = FIXED
    #: Whether the caches keep their lines from one run to the next.
    warm_caches: bool = False
    #: The fixed memory's cycles from a read request to its answer.
    memory_latency: int = 20
    #: Bytes that it moves in a cycle. It never takes more than one request in a cycle.
    memory_bandwidth: int = 64
    #: Seeds random extra latency, and random back-pressure from the memory and the console.
    jitter_seed: int | None = None
    #: Seeds random contents of every register and RAM before the first reset.
    state_seed: int | None = None
    #: Addresses at which the GPU's accesses meet a bus error.
    unmapped: tuple[range, ...] = ()
    #: An FST file that records every signal. It appears when the backend is closed.
    waves: PathLike | None = None
    #: Receives the records of the probes in `recorded`, for a trace or a profile.
    recorder: Callable[[memoryview], object] | None = None
    recorded: int = 0

    def __post_init__(self) -> None:
        whole_number("memory_latency", self.memory_latency, 1, LONGEST_LATENCY)
        whole_number("memory_bandwidth", self.memory_bandwidth, 1, LARGEST_BANDWIDTH)
        if not isinstance(self.warm_caches, bool):
            raise InputError(f"warm_caches must be True or False, not {self.warm_caches!r}")
        for name in ("memory_latency", "memory_bandwidth") if self.dram else ():
            if getattr(self, name) != getattr(Options, name):
                raise InputError(f"{name} is for the {FIXED} memory; {self.memory} has a timing of its own")
        for name in "jitter_seed", "state_seed":
            if getattr(self, name) is not None:
                whole_number(name, getattr(self, name), 0, LARGEST_SEED)
        for hole in self.unmapped:
            if (
                not isinstance(hole, range)
                or hole.step != 1
                or not 0 <= hole.start < hole.stop <= ADDRESS_SPACE
            ):
                raise InputError(f"unmapped must hold ranges of 32-bit addresses, not {hole!r}")

    @cached_property
    def dram(self) -> DramPart | None:
        return find_dram(self.memory)


def memory_options(given: Mapping[str, Any], inherited: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """Those of MEMORY_OPTIONS that are set. To name one kind of memory overrides all of another kind."""
    own, chosen = (
        {name: options[name] for name in MEMORY_OPTIONS if options.get(name) is not None}
        for options in (given, inherited or {})
    )
    if own.get("memory", FIXED) != FIXED:
        chosen.pop("memory_latency", None)
        chosen.pop("memory_bandwidth", None)
    elif own.keys() & {"memory_latency", "memory_bandwidth"}:
        chosen.pop("memory", None)
    return chosen | own


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    """`value` as an int, which it must be, or a numpy integer, from `low` to `high`."""
    if not isinstance(value, bool) and hasattr(value, "__index__") and low <= operator.index(value) <= high:
        return operator.index(value)
    raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}")


def cycle_limit(max_cycles: int | None) -> int | None:
    return None if max_cycles is None else whole_number("max_cycles", max_cycles, 1, MOST_CYCLES)
