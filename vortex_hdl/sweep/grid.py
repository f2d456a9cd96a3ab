"""The points of a sweep."""

import itertools
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from ..backends.control import counter_names
from ..backends.options import Options
from ..backends.simulator.verilog import design_digest, sources_digest
from ..config import POLICY_FIELDS, Config, check_settings
from ..errors import InputError
from ..files import PACKAGE, bundled
from ..tools.cache import digest, digest_sources
from ..tools.toolsets import LLVM
from .workloads import Workload

#: What may vary besides the fields of Config.
MEMORY_KEYS = ("memory_latency", "memory_bandwidth")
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
        baseline = {key: options[key] if key in MEMORY_KEYS else getattr(base, key) for key in axes}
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
        try:
            config, problem = base.replace(**{key: values[key] for key in values.keys() - memory}), ""
        except InputError as error:
            config, problem = None, str(error)
        design = design_digest(config, sources) if config else json.dumps(values)
        # A limit that a point did not reach has not changed its figures.
        settings = json.dumps(options | memory | {"max_cycles": None}, sort_keys=True)
        key = key_prefix() + digest(work, design, settings)
        points.setdefault(key, Point(values, config, options | memory, key, problem))
    return list(points.values())
