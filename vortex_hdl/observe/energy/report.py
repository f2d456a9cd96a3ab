"""The energy of one run."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple


class Parts(NamedTuple):
    """In picojoules."""

    clock: float
    logic: float
    rams: float

    @classmethod
    def total(cls, units: Iterable["Parts"]) -> "Parts":
        return cls(*map(sum, zip((0, 0, 0), *units, strict=True)))


@dataclass(frozen=True)
class Energy:
    #: The name of the table of costs.
    table: str
    units: dict[str, Parts] = field(repr=False)
    #: What was counted for it, besides the hardware's counters.
    events: dict[str, int] = field(repr=False)

    @property
    def total(self) -> Parts:
        return Parts.total(self.units.values())

    @property
    def picojoules(self) -> float:
        return sum(self.total)

    def __add__(self, other: "Energy") -> "Energy":
        """Of two runs of one device."""
        units = {unit: Parts.total((parts, other.units[unit])) for unit, parts in self.units.items()}
        return Energy(
            self.table, units, {name: self.events[name] + other.events[name] for name in self.events}
        )

    def figures(self) -> dict[str, int]:
        """Whole numbers that add up over runs, as the counters do."""
        units = {f"energy_{unit}_pj": round(sum(parts)) for unit, parts in self.units.items()}
        return {"energy_pj": round(self.picojoules), **units, **self.events}

    def __str__(self) -> str:
        rows = dict(sorted(self.units.items(), key=lambda item: -sum(item[1])))
        width = max(map(len, ["energy in nJ", *rows]))
        heads = "".join(f"{head:>14}" for head in ("clock", "logic", "RAMs", "in all"))
        lines = [f"{'energy in nJ':<{width}}{heads}{'share':>8}"]
        for unit, parts in *rows.items(), ("total", self.total):
            amounts = "".join(f"{amount / 1000:>14,.1f}" for amount in (*parts, sum(parts)))
            lines.append(f"{unit:<{width}}{amounts}{sum(parts) / (self.picojoules or 1):>8.1%}")
        return "\n".join([*lines, f"An estimate, by the costs of {self.table}"])
