"""A table of costs, and the energy that it gives for a run's events."""

import difflib
import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from ...backends.control import counter_names
from ...backends.simulator.protocol import Event
from ...config import Config
from ...errors import InputError
from ...files import PathLike, read_toml
from .events import EVENTS
from .report import Energy, Parts
from .units import UNITS, Contents, access_pj, contents_of

DEFAULT_TABLE = Path(__file__).with_name("sky130.toml")
_LARGEST_COST = 1e12


@dataclass(frozen=True)
class Costs:
    """Of one unit. The mappings are by event, and `cycles` there are those of all the unit's copies."""

    #: For each of its flip-flops in each cycle.
    clock_pj: float = 0
    event_pj: dict[str, float] = field(default_factory=dict)
    #: For each lane of a warp, active or not.
    lane_pj: dict[str, float] = field(default_factory=dict)
    #: How often an event reads or writes all the RAM macros of one copy.
    ram_accesses: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Table:
    name: str
    ram_bit_pj: float
    ram_line_pj: float
    units: dict[str, Costs]
    #: The GPU that it is applied to.
    config: Config = field(repr=False)

    @classmethod
    def load(cls, path: PathLike | bool | None, config: Config) -> "Table":
        """True names the default one. Refuses a table, or a GPU, with which energy cannot be found."""
        if not config.counters:
            raise InputError("Energy is found from the GPU's counters, so it needs counters=true")
        if not isinstance(path := DEFAULT_TABLE if path is True else path, str | os.PathLike):
            raise InputError(f"energy must be True or the path of a table of costs, not {path!r}")
        name = os.path.basename(path)
        return read_toml(path, lambda document: _table(document, name, config))

    @cached_property
    def contents(self) -> dict[str, Contents]:
        return contents_of(self.config)

    def energy(self, cycles: int, counters: Mapping[str, int], events: dict[str, int]) -> Energy:
        config, contents, units = self.config, self.contents, {}
        for name, costs in self.units.items():
            if name in UNITS and name not in contents:
                continue
            copies, flip_flops, rams = contents.get(name, Contents())
            counts = {**counters, **events, "cycles": cycles * copies}
            once, in_each_lane, accesses = (
                sum(cost * counts[event] for event, cost in prices.items())
                for prices in (costs.event_pj, costs.lane_pj, costs.ram_accesses)
            )
            access = sum(access_pj(ram, self.ram_bit_pj, self.ram_line_pj) for ram in rams) / copies
            units[name] = Parts(
                costs.clock_pj * flip_flops * cycles, once + in_each_lane * config.threads, accesses * access
            )
        return Energy(self.name, units, events)


def _table(document: dict[str, Any], file_name: str, config: Config) -> Table:
    events = ["cycles", *counter_names(config), *(event.name.lower() for event in Event), *EVENTS]
    sections = {key: value for key, value in document.items() if isinstance(value, dict)}
    _check_keys(document.keys() - sections, ("name", "ram_bit_pj", "ram_line_pj"), "key", "")
    if not isinstance(name := document.get("name", file_name), str) or not name.isprintable():
        raise ValueError(f"name must be a line of text, not {name!r}")
    if not sections:
        raise ValueError(f"it has no [unit] with costs; start from a copy of {DEFAULT_TABLE}")
    units = {unit: _costs(unit, section, events) for unit, section in sections.items()}
    uses_rams = any(costs.ram_accesses for costs in units.values())
    if uses_rams and not document.keys() & {"ram_bit_pj", "ram_line_pj"}:
        raise ValueError("ram_accesses need ram_bit_pj or ram_line_pj, above the first [unit]")
    bit, line = (_number(key, document.get(key, 0)) for key in ("ram_bit_pj", "ram_line_pj"))
    return Table(name, bit, line, units, config)


def _costs(unit: str, section: dict[str, Any], events: Collection[str]) -> Costs:
    if not re.fullmatch("[a-z][a-z0-9_]{0,31}", unit):
        raise ValueError(f"a unit's name is up to 32 small letters, digits or _, not {unit!r}")
    _check_keys(section, [spec.name for spec in fields(Costs)], "key", f" in [{unit}]")
    if section.keys() & {"clock_pj", "ram_accesses"}:
        _check_keys([unit], UNITS, "unit", " with flip-flops or RAMs")
    values: dict[str, Any] = {}
    for key, value in section.items():
        if key == "clock_pj":
            values[key] = _number(f"{unit}.{key}", value)
        elif isinstance(value, dict):
            _check_keys(value, events, "event", f" in {unit}.{key}")
            values[key] = {event: _number(f"{unit}.{key}.{event}", cost) for event, cost in value.items()}
        else:
            raise ValueError(f"{unit}.{key} needs an event, as in {key}.warp_instructions = 1.5")
    return Costs(**values)


def _check_keys(keys: Collection[str], known: Collection[str], kind: str, where: str) -> None:
    for key in sorted(set(keys) - set(known)):
        nearest = difflib.get_close_matches(key.lower(), list(known), n=1)
        advice = f"did you mean {nearest[0]!r}?" if nearest else f"the {kind}s are {', '.join(known)}"
        raise ValueError(f"unknown {kind} {key!r}{where}; {advice}")


def _number(key: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= _LARGEST_COST:
        raise ValueError(f"{key} must be a number from 0 to {_LARGEST_COST:g}, not {value!r}")
    return float(value)
