"""A DRAM and its controller, as a preset or a user's TOML file describes them."""

import os
import tomllib
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from math import ceil
from pathlib import Path
from typing import Any

from ...config import log2
from ...errors import InputError
from ...files import PathLike, read_toml

#: The memory of one latency, which is no DRAM.
FIXED = "fixed"
PRESETS = ("sdram", "ddr3-1600", "ddr4-2400", "hbm2")

_SCHEDULERS = ("first-ready", "in-order")
_ADDRESS_FIELDS = ("column", "channel", "rank", "group", "bank")
_LARGEST_CLOCK_RATIO = 100
_USUAL_GPU_MHZ = 1000


def _size(low: int, high: int) -> Any:
    return field(metadata={"range": (low, high), "kind": "a power of two"})


def _count(low: int, high: int = 10_000) -> Any:
    return field(metadata={"range": (low, high), "kind": "a whole number"})


def _clock() -> Any:
    return field(metadata={"range": (1, 100_000), "kind": "a number"})


@dataclass(frozen=True, kw_only=True)
class DramPart:
    """The fields are a file's keys, which `docs/memory.md` explains. Times are in the memory's cycles."""

    gpu_mhz: float = _clock()
    memory_mhz: float = _clock()

    channels: int = _size(1, 32)
    ranks: int = _size(1, 8)
    bank_groups: int = _size(1, 8)
    banks_per_group: int = _size(1, 16)
    row_bytes: int = _size(256, 1 << 16)
    burst_bytes: int = _size(4, 256)
    burst_cycles: int = _count(1, 64)
    address_mapping: tuple[str, ...]

    scheduler: str
    queue_depth: int = _count(1, 256)
    bank_queue_depth: int = _count(1, 32)
    controller_cycles: int = _count(0)

    cl: int = _count(1)
    cwl: int = _count(0)
    t_rcd: int = _count(1)
    t_rp: int = _count(1)
    t_ras: int = _count(1)
    t_rtp: int = _count(0)
    t_wr: int = _count(0)
    t_ccd_s: int = _count(0)
    t_ccd_l: int = _count(0)
    t_rrd_s: int = _count(0)
    t_rrd_l: int = _count(0)
    t_faw: int = _count(0)
    t_wtr_s: int = _count(0)
    t_wtr_l: int = _count(0)
    t_rtrs: int = _count(0)
    t_rfc: int = _count(0)
    t_refi: int = _count(16, 1_000_000_000)

    def __post_init__(self) -> None:
        for spec in fields(self):
            if spec.metadata:
                _check_number(
                    spec.name, getattr(self, spec.name), spec.metadata["kind"], *spec.metadata["range"]
                )
        if self.scheduler not in _SCHEDULERS:
            raise InputError(f"scheduler must be one of {', '.join(_SCHEDULERS)}, not {self.scheduler!r}")
        mapping = self.address_mapping
        if not isinstance(mapping, list | tuple) or sorted(map(str, mapping)) != sorted(_ADDRESS_FIELDS):
            raise InputError(
                f"address_mapping must list each of {', '.join(_ADDRESS_FIELDS)} once, not {mapping!r}"
            )
        object.__setattr__(self, "address_mapping", tuple(mapping))
        if not 1 / _LARGEST_CLOCK_RATIO <= self.memory_mhz / self.gpu_mhz <= _LARGEST_CLOCK_RATIO:
            raise InputError(f"gpu_mhz and memory_mhz must be within {_LARGEST_CLOCK_RATIO} times each other")
        if self.t_refi < (least := 2 * self.all_waits):
            raise InputError(
                f"t_refi must be at least {least:,}, twice the other times together, or refreshes could "
                f"leave no time for an access; not {self.t_refi:,}"
            )

    @property
    def peak_bandwidth(self) -> float:
        """Bytes in a cycle of the GPU."""
        return self.channels * self.burst_bytes / self.burst_cycles * self.memory_mhz / self.gpu_mhz

    @property
    def slowest_access(self) -> int:
        """The GPU's cycles for a line, if it meets every wait that there is."""
        bursts = max(64 // self.burst_bytes, 1) * max(self.burst_cycles, self.t_ccd_l)
        return ceil((self.all_waits + bursts + self.controller_cycles) * self.gpu_mhz / self.memory_mhz)

    @property
    def all_waits(self) -> int:
        return sum(getattr(self, name) for name in _TIMES if name != "t_refi") + self.burst_cycles

    def words(self) -> list[int]:
        """The members of `struct DramPart`."""
        counts = self.row_bytes // self.burst_bytes, self.channels, self.ranks, self.bank_groups
        sizes = map(log2, (*counts, self.banks_per_group))
        widths: dict[str, int] = dict(zip(_ADDRESS_FIELDS, sizes, strict=True))
        values = vars(self) | {"in_order": self.scheduler == "in-order"}
        values |= {"gpu_khz": round(1000 * self.gpu_mhz), "memory_khz": round(1000 * self.memory_mhz)}
        shift = 0
        for name in (*self.address_mapping, "row"):
            values[f"{name}_shift"], shift = shift, shift + widths.get(name, 0)
        return [int(values[name]) for name in _MEMBERS]


_KEYS = [spec.name for spec in fields(DramPart)]
_TIMES = _KEYS[_KEYS.index("cl") :]
#: A shift is the place of a field in the number of a burst.
_MEMBERS = [
    *(spec.name for spec in fields(DramPart) if spec.type is int), "gpu_khz", "memory_khz", "in_order",
    *(f"{name}_shift" for name in ("channel", "rank", "group", "bank", "row")),
]  # fmt: skip


def cxx_struct() -> str:
    """The text of `dram_part.h`."""
    return f"#pragma once\n#include <cstdint>\nstruct DramPart {{ uint32_t {', '.join(_MEMBERS)}; }};\n"


def find_dram(memory: PathLike) -> DramPart | None:
    """The DRAM of a preset or a file. The fixed memory has none."""
    if memory == FIXED:
        return None
    if memory in PRESETS:
        return DramPart(**_preset(str(memory)))
    if not isinstance(memory, str | os.PathLike) or not (
        os.path.exists(memory) or os.fspath(memory).lower().endswith(".toml")
    ):
        raise InputError(f"memory must be {', '.join((FIXED, *PRESETS))} or a TOML file, not {memory!r}")
    return read_toml(memory, _described)


def anchored(memory: str) -> str:
    """The same memory, for a process in any directory."""
    return memory if memory in (FIXED, *PRESETS) or not os.path.exists(memory) else os.path.abspath(memory)


def _preset(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))


def _described(settings: dict[str, Any]) -> DramPart:
    if "preset" in settings:
        if (preset := settings.pop("preset")) not in PRESETS:
            raise InputError(f"preset must be one of {', '.join(PRESETS)}, not {preset!r}")
        settings = _preset(preset) | settings
    for key, value in settings.items():
        if key not in _KEYS:
            nearest = get_close_matches(key.lower(), [*_KEYS, "preset"], n=1, cutoff=0.5)
            hint = f"did you mean {nearest[0]!r}?" if nearest else f"the keys are preset, {', '.join(_KEYS)}"
            hint = "keys stand at the top level, under no [table]" if isinstance(value, dict) else hint
            raise InputError(f"Unknown memory key {key!r}; {hint}")
    settings = {"gpu_mhz": _USUAL_GPU_MHZ} | settings
    if missing := [key for key in _KEYS if key not in settings]:
        raise InputError(f'Missing {", ".join(missing)}; a line such as preset = "ddr4-2400" would give them')
    return DramPart(**settings)


def _check_number(name: str, value: Any, kind: str, low: int, high: int) -> None:
    fits = type(value) in ((int, float) if kind == "a number" else (int,)) and low <= value <= high
    if not fits or (kind == "a power of two" and value & (value - 1)):
        raise InputError(f"{name} must be {kind} from {low:,} to {high:,}, not {value!r}")
