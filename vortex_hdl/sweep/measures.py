"""The quantities by which designs are compared."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from .workloads import Figures


class Measure(NamedTuple):
    #: As it follows a number.
    unit: str
    #: As an axis is headed.
    title: str
    of: Callable[[Figures], Any]

    def text(self, figures: Figures) -> str:
        return f"{number(self.of(figures))} {self.unit}"


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"


def measures_of(rows: Sequence[Figures]) -> dict[str, Measure]:
    """Those that all the rows have. Of several benchmarks the mean counts, so that none dominates."""

    def have(column: str) -> bool:
        return all(column in row for row in rows)

    prefix, remark = ("geomean_", " (geometric mean)") if have("geomean_cycles") else ("", "")
    measures = {"time": Measure(f"cycles{remark}", f"cycles{remark}", lambda row: row[f"{prefix}cycles"])}
    if have("energy_pj"):
        measures["energy"] = Measure(
            f"nJ{remark}", f"energy in nJ{remark}", lambda row: row[f"{prefix}energy_pj"] / 1000
        )
    if have("area_mm2"):
        title = "area in mm2 before layout, with that assumed for the RAMs"
        measures["area"] = Measure("mm2", title, lambda row: row["area_mm2"] + row["ram_area_mm2"])
    elif have("luts"):
        measures["area"] = Measure("LUTs", "LUTs on an ECP5", lambda row: row["luts"])
    return measures
