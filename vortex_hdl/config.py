"""The one source of every size, for hardware and software."""

import dataclasses
import difflib
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .errors import InputError
from .files import PathLike, read_bytes, read_toml
from .isa.matrix import QUAD


def _power_of_two(default: int, low: int, high: int, doc: str) -> int:
    return field(default=default, metadata={"range": (low, high), "power_of_two": True, "doc": doc})


def _count(default: int, low: int, high: int, doc: str) -> int:
    return field(default=default, metadata={"range": (low, high), "power_of_two": False, "doc": doc})


def _switch(doc: str, default: bool = True) -> bool:
    return field(default=default, metadata={"doc": doc})


def _policy(doc: str) -> str:
    return field(default="", metadata={"values": "`FILE.py:Class`", "doc": doc})


@dataclass(frozen=True, kw_only=True)
class Config:
    """The shape of a GPU. Sizes are per core. `docs/configuration.md` lists the fields."""

    cores: int = _power_of_two(1, 1, 32, "Cores")
    warps: int = _power_of_two(8, 1, 64, "Warps in a core")
    threads: int = _power_of_two(8, 1, 32, "Lanes in a warp")
    issue_width: int = _count(2, 1, 2, "Warp instructions that a core issues in a cycle")

    line_bytes: int = _power_of_two(64, 16, 64, "Size of a cache line")
    bus_bytes: int = _power_of_two(64, 4, 64, "Width of the memory port; never more than a line")
    icache_bytes: int = _power_of_two(16384, 256, 1 << 18, "Size of the instruction cache")
    dcache_bytes: int = _power_of_two(16384, 256, 1 << 18, "Size of the data cache")
    dcache_ways: int = _power_of_two(4, 1, 8, "Associativity of the data cache")
    l2_bytes: int = _power_of_two(0, 1024, 1 << 18, "Size of the cache that all cores share; 0 leaves it out")
    l2_ways: int = _power_of_two(4, 1, 8, "Associativity of the shared cache")
    local_memory_bytes: int = _power_of_two(32768, 1024, 32768, "Size of local memory")
    memory_banks: int = _power_of_two(
        16, 1, 16, "Words that one pass of the load-store unit moves; never more than the lanes or a line"
    )

    instruction_buffer_depth: int = _power_of_two(8, 2, 16, "Instructions that a warp may fetch ahead")
    load_store_queue_depth: int = _power_of_two(16, 2, 32, "Issued memory instructions that may wait")
    miss_queue_depth: int = _power_of_two(64, 2, 64, "Line fills and waiting loads in flight")
    ipdom_depth: int = _power_of_two(32, 2, 256, "Entries of an IPDOM stack; never fewer than 2 x threads")
    barriers: int = _power_of_two(8, 4, 64, "Barriers; never fewer than warps / 2")

    forwarding: bool = _switch("Pass integer results straight to the instructions that follow")
    branch_prediction: bool = _switch("Fetch past a branch, guessing that backward ones are taken")
    speculation: bool = _switch("Issue past a branch before it is decided")
    issue_burst: int = _count(1, 1, 16, "Instructions that a warp may issue in a row while others are ready")
    coalescing: bool = _switch("Serve neighbouring lanes' global accesses in one pass")
    store_merging: bool = _switch("Join successive stores to one segment while memory is behind")
    stack_interleaving: bool = _switch("Interleave the threads' stacks word by word")
    icache_prefetch_lines: int = _count(3, 0, 7, "Lines fetched after one that misses the instruction cache")
    prefetch_distance: int = _count(4, 0, 16, "Strides that the data prefetcher runs ahead; 0 leaves it out")
    prefetch_streams: int = _power_of_two(
        64, 2, 64, "Load instructions that the prefetcher follows, per warp"
    )
    divider_bits_per_cycle: int = _count(2, 1, 3, "Bits of a quotient or square root found in a cycle")
    divider_early_exit: bool = _switch("Skip an integer quotient's leading zeros")
    fpu_lanes: int = _power_of_two(0, 1, 32, "FPU lanes that a warp's threads share; 0 gives each its own")
    divider_lanes: int = _power_of_two(0, 1, 32, "The same, for the two dividers and the square root")
    matrix_unit: bool = _switch("Multiply tiles of fp16, bf16 and int8; takes 4 threads or more", False)

    counters: bool = _switch("Count stalls, cache accesses and other events for the host")
    stack_check: bool = _switch("Fault when a thread's `sp` leaves its stack")

    scheduler: str = _policy("A warp scheduler of your own")
    replacement: str = _policy("A replacement policy of your own, for the data cache")
    prefetcher: str = _policy("A data prefetcher of your own")

    def __post_init__(self) -> None:
        for spec in dataclasses.fields(self):
            _check(spec, getattr(self, spec.name))
        # Other processes, in other directories, must find the same files.
        for name in POLICY_FIELDS:
            object.__setattr__(self, name, _anchored(getattr(self, name), os.curdir))
        if self.dcache_bytes < 2 * self.dcache_ways * self.line_bytes:
            raise InputError(
                f"dcache_bytes must be at least {2 * self.dcache_ways * self.line_bytes}, two sets of "
                f"{self.dcache_ways} ways of {self.line_bytes} bytes, not {self.dcache_bytes}"
            )

    @classmethod
    def preset(cls, name: str) -> "Config":
        if name not in PRESETS:
            raise InputError(f"Unknown preset {name!r}; the presets are {', '.join(PRESETS)}")
        return cls(**PRESETS[name])

    @classmethod
    def load(cls, path: PathLike, *, base: "Config | None" = None) -> "Config":
        """Reads a TOML file of top-level keys. Fields that it omits come from `base`, or are the defaults."""
        return (base or cls())._updated(read_settings(path), source=f"{path}: ")

    def replace(self, **changes: int | bool | str) -> "Config":
        """A copy with some fields changed."""
        return self._updated(changes)

    def _updated(self, changes: Mapping[str, Any], source: str = "") -> "Config":
        try:
            check_settings(changes)
            return dataclasses.replace(self, **changes)
        except InputError as error:
            raise InputError(f"{source}{error}") from None


POLICY_FIELDS = tuple(spec.name for spec in dataclasses.fields(Config) if spec.type is str)
#: The fields that a bitstream can report.
NUMBER_FIELDS = tuple(spec for spec in dataclasses.fields(Config) if spec.type is not str)

PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "vortex": {
        "warps": 4, "threads": 4, "local_memory_bytes": 16384, "miss_queue_depth": 32, "store_merging": False,
    },
    "tiny": {
        "warps": 2, "threads": 2, "line_bytes": 16, "icache_bytes": 1024, "dcache_bytes": 1024,
        "dcache_ways": 2, "local_memory_bytes": 4096, "instruction_buffer_depth": 2,
        "load_store_queue_depth": 4, "miss_queue_depth": 4, "prefetch_streams": 4, "issue_width": 1,
    },
    "simple": {
        "warps": 4, "threads": 4, "instruction_buffer_depth": 2, "miss_queue_depth": 2, "forwarding": False,
        "branch_prediction": False, "speculation": False, "coalescing": False, "stack_interleaving": False,
        "icache_prefetch_lines": 0, "prefetch_distance": 0, "divider_bits_per_cycle": 1,
        "divider_early_exit": False, "issue_width": 1, "local_memory_bytes": 16384, "store_merging": False,
    },
    "ulx3s": {
        "warps": 4, "threads": 8, "line_bytes": 32, "icache_bytes": 8192, "dcache_bytes": 16384,
        "local_memory_bytes": 16384, "miss_queue_depth": 16,
    },
}  # fmt: skip


class Sizes:
    """The sizes that follow from a `Config`."""

    def __init__(self, config: Config) -> None:
        self.core_threads = config.warps * config.threads
        self.total_threads = config.cores * self.core_threads
        #: The parts of a core that each issue for some of its warps. One warp leaves a second slot empty.
        self.slices = min(config.issue_width, config.warps)
        self.line_words = config.line_bytes // 4
        self.bus_bytes = min(config.bus_bytes, config.line_bytes)
        self.banks = min(config.memory_banks, config.threads, self.line_words)
        self.fpu_lanes = min(config.fpu_lanes or config.threads, config.threads)
        self.divider_lanes = min(config.divider_lanes or config.threads, config.threads)
        #: Its lanes work in fours, so a narrower warp is left with the software that stands in for it.
        self.matrix_unit = config.matrix_unit and config.threads >= QUAD
        self.ipdom_depth = max(config.ipdom_depth, 2 * config.threads)
        self.barriers = max(config.barriers, config.warps // 2)


class PolicySource(NamedTuple):
    field: str
    path: str
    #: Of the class.
    name: str
    text: bytes


def policy_sources(config: Config) -> list[PolicySource]:
    """The user's files, as they are now."""
    sources = []
    for key in POLICY_FIELDS:
        path, _, name = getattr(config, key).rpartition(":")
        if path:
            sources.append(PolicySource(key, path, name, read_bytes(path, limit=1 << 20)))
    return sources


def _anchored(policy: str, directory: str) -> str:
    return policy and os.path.abspath(os.path.join(directory, os.path.expanduser(policy)))


def log2(power_of_two: int) -> int:
    return power_of_two.bit_length() - 1


def align(value: int, alignment: int) -> int:
    return -(-value // alignment) * alignment


def read_settings(path: PathLike) -> dict[str, Any]:
    """The fields that a TOML file sets, each checked on its own."""

    def checked(settings: dict[str, Any]) -> dict[str, Any]:
        check_settings(settings)
        return settings

    settings = read_toml(path, checked)
    directory = os.path.dirname(path)
    return settings | {
        name: _anchored(settings[name], directory) for name in POLICY_FIELDS if name in settings
    }


def check_settings(settings: Mapping[str, Any]) -> None:
    specs = {spec.name: spec for spec in dataclasses.fields(Config)}
    for key, value in settings.items():
        if key not in specs:
            raise InputError(f"Unknown configuration key {key!r}; {_suggestion(key, value, specs)}")
        _check(specs[key], value)


def _suggestion(key: str, value: object, names: Iterable[str]) -> str:
    if isinstance(value, dict):
        return "keys stand at the top level, under no [table]"
    nearest = difflib.get_close_matches(key.lower(), list(names), n=1, cutoff=0.5)
    return f"did you mean {nearest[0]!r}?" if nearest else f"the keys are {', '.join(names)}"


def _check(spec: "dataclasses.Field[Any]", value: object) -> None:
    if spec.name in POLICY_FIELDS:
        path, _, name = value.rpartition(":") if isinstance(value, str) else ("", "", "")
        if value != "" and not (path and "\0" not in path and name.isidentifier()):
            raise InputError(
                f"{spec.name} must be FILE.py:Class, or empty for the built-in one, not {value!r}"
            )
        return
    if "range" not in spec.metadata:
        if not isinstance(value, bool):
            raise InputError(f"{spec.name} must be true or false, not {value!r}")
        return
    low, high = spec.metadata["range"]
    power_of_two = spec.metadata["power_of_two"]
    number = value if isinstance(value, int) and not isinstance(value, bool) else -1
    optional = spec.default == 0 < low
    if optional and number == 0:
        return
    if not low <= number <= high or (power_of_two and number & (number - 1)):
        kind = "a power of two" if power_of_two else "a whole number"
        raise InputError(
            f"{spec.name} must be {'0 or ' * optional}{kind} from {low} to {high}, not {value!r}"
        )
