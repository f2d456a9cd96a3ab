"""The units among which energy is divided, and what each holds in a given GPU."""

import math
import re
from functools import cache
from typing import NamedTuple

from ...backends.simulator.verilog import TOP, verilog_file
from ...config import Config, Sizes
from ...hierarchy import Instance, RamShape, instances

#: An instance belongs to the first unit whose pattern matches the start of its path, within its core.
UNITS = {
    "fetch": r"icache|slice\d+\.fetch",
    "issue": r"slice\d+\.issue|pipe_arbiter",
    "registers": r"slice\d+\.(operands|writeback)|slow_results",
    "pipeline": r"slice\d+\.execute|pipes",
    "alu": r"slice\d+\.integer",
    "multiplier": r"integer",
    "fpu": r"fpu",
    "dividers": r"(divide|float_divide|square_root)(_station)?",
    "matrix": r"matrix",
    "local_memory": r"load_store\.cache\.local",
    "dcache": r"load_store\.cache",
    "load_store": r"load_store|accesses",
    "control": r"thread_mask|paths|warps|barrier|csrs",
    "counters": r"status|instructions|slice\d+\.stalls",
    "l2": r"l2",
    "memory_port": r"arbiter|adapter",
    "other": r"",
}
_IN_EACH_SLICE = ("fetch", "issue", "registers", "alu")
_SHARED_BY_THE_CORES = ("l2", "memory_port")


class Contents(NamedTuple):
    """Of all the copies of a unit."""

    copies: int = 1
    flip_flops: int = 0
    rams: tuple[RamShape, ...] = ()


@cache
def unit_of(path: str) -> str:
    inner = re.sub(r"^core\d+\.", "", path)
    return next(unit for unit, pattern in UNITS.items() if not pattern or re.match(rf"({pattern})\b", inner))


def access_pj(ram: RamShape, bit_pj: float, line_pj: float) -> float:
    """To read or write one word. The bit lines of a square array grow with the root of its size."""
    return ram.width * (bit_pj + line_pj * math.sqrt(ram.bits))


def contents_of(config: Config) -> dict[str, Contents]:
    """Of the units that this GPU has."""
    parts: dict[str, list[Instance]] = {unit: [] for unit in UNITS}
    for part in instances(verilog_file(config).read_text(), TOP):
        # Only a simulation has the keeper, and all but one of the top module's own flip-flops.
        if part.path not in ("", "keeper"):
            parts[unit_of(part.path)].append(part)
    copies: dict[str, int] = dict.fromkeys(_IN_EACH_SLICE, config.cores * Sizes(config).slices)
    copies |= dict.fromkeys(_SHARED_BY_THE_CORES, 1)
    return {
        unit: Contents(
            copies.get(unit, config.cores), sum(part.flip_flops for part in own),
            tuple(part.macro for part in own if part.macro),
        )
        for unit, own in parts.items()
        if own
    }  # fmt: skip
