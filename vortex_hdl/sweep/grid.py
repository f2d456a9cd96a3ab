"""The points of a sweep."""

import itertools
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from ..backends.control import counter_names
from ..backends.dram.part import anchored
from ..backends.options import MEMORY_OPTIONS, Options, memory_options
from ..backends.simulator.verilog import design_digest, sources_digest
from ..config import POLICY_FIELDS, Config, check_settings
from ..errors import InputError
from ..files import PACKAGE, bundled
from ..tools.cache import digest, digest_sources
from ..tools.toolsets import LLVM
from .workloads import Workload

#: What may vary besides the fields of Config.
MEMORY_KEYS = MEMORY_OPTIONS
MOST_POINTS = 10_000
#: The parts of the package that decide figures, besides the hardware.
_SOFTWARE = ("backends", "bench", "compiler", "firmware", "host", "model", "runtime")


@dataclass(frozen=True)
class Point:
    #: The values of the keys that vary.
    values: dict[str, Any]
    #: None if the values do not go together, which `problem` then explains.
    config: Config | None
    #: Device's keyword arguments.
    options: dict[str, Any]
    #: Changes with whatever decides the point's cycles, so that a resumed sweep keeps no stale figure.
    key: str
    problem: str = ""

    def __str__(self) -> str:
        return " ".join(f"{key}={text_of(value)}" for key, value in self.values.items()) or "the base design"


@cache
def key_prefix() -> str:
    """How the keys of this version of the package begin."""
    software = digest_sources(*(PACKAGE / name for name in _SOFTWARE), bundled("sim"))
    return f"v{digest(sources_digest(), software, LLVM.found_version())[:8]}-"


def text_of(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def points_of(
    axes: Mapping[str, Sequence[Any]],
    base: Config,
    options: dict[str, Any],
    workload: Workload,
    *,
    one_at_a_time: bool = False,
) -> list[Point]:
    """Every combination, the last axis changing fastest; or the baseline, and then each single change to it.

    A value that is wrong on its own is an error.
    """
    for key, values in axes.items():
        for value in values:
            if key in MEMORY_KEYS:
                Options(**{key: value})
            else:
                check_settings({key: value})
            if key in POLICY_FIELDS:
                counter_names(base.replace(**{key: value}))
    if one_at_a_time:
        usual = Options(**memory_options(options))
        baseline = {key: getattr(usual if key in MEMORY_KEYS else base, key) for key in axes}
        grid = [baseline, *(baseline | {key: value} for key, values in axes.items() for value in values)]
        count = len(grid)
    else:
        grid = (dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values()))
        count = math.prod(map(len, axes.values()))
    if count > MOST_POINTS:
        raise InputError(f"The grid has {count:,} points, and the limit is {MOST_POINTS:,}")

    work, sources = workload.fingerprint(), sources_digest()
    points = {}
    for values in grid:
        memory = {key: value for key, value in values.items() if key in MEMORY_KEYS}
        chosen = options | memory | ({"memory": anchored(memory["memory"])} if "memory" in memory else {})
        try:
            config, problem = base.replace(**{key: values[key] for key in values.keys() - memory}), ""
            identity = design_digest(config, sources), _settings(chosen)
        except InputError as error:
            config, problem, identity = None, str(error), [json.dumps(values)]
        key = key_prefix() + digest(work, *identity)
        points.setdefault(key, Point(values, config, chosen, key, problem))
    return list(points.values())


def _settings(options: dict[str, Any]) -> str:
    """Those that decide figures: a DRAM's timings and not its name, and no limit that was not reached."""
    memory = Options(**memory_options(options))
    spelt_out = {key: getattr(memory, key) for key in MEMORY_KEYS} | {"memory": repr(memory.dram)}
    return json.dumps(options | spelt_out | {"max_cycles": None}, sort_keys=True)
