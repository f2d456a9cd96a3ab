"""A design that is placed and routed, with nextpnr's timing of it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

#: With these, nextpnr writes what `read_routed` takes.
OUTPUT_OPTIONS = "--textcfg", "routed.config", "--report", "timing.json"


@dataclass(frozen=True)
class Routed:
    """Of several clocks, the figures are for the one with the least to spare."""

    fmax_mhz: float
    meets_timing: bool
    #: The cells along the slowest path, each with the time in nanoseconds at which the signal reaches it.
    critical_path: list[tuple[float, str]]
    configuration: Path
    #: The flow that laid it out.
    flow: str
    #: The cells in their places, for the check of the bitstream. None from a nextpnr that is not known.
    cells: Mapping[str, Any] | None = None
    #: For every clock, by its net: the MHz that it reaches, and that it needs.
    clocks: Mapping[str, tuple[float, float]] = field(default_factory=dict)


def read_routed(directory: Path, flow: str, clocks: Mapping[str, float] | None = None) -> Routed:
    """`clocks` has the frequencies, by net, that nextpnr was not told."""
    report = json.loads((directory / "timing.json").read_text())
    achieved = {net: clock["achieved"] for net, clock in report["fmax"].items()}
    wanted = {net: clock["constraint"] for net, clock in report["fmax"].items()} | dict(clocks or {})
    tightest = min(achieved, key=lambda net: achieved[net] / wanted[net])
    paths = [
        path["path"]
        for path in report["critical_paths"]
        if {path[end].partition(" ")[2] for end in ("from", "to")} == {tightest}
    ]
    fmax = achieved[tightest]
    return Routed(
        fmax, fmax >= wanted[tightest], _slowest(paths), directory / "routed.config", flow,
        clocks={net: (achieved[net], wanted[net]) for net in achieved},
    )  # fmt: skip


def _slowest(paths: list[list[dict[str, Any]]]) -> list[tuple[float, str]]:
    time, cells = 0.0, []
    for step in max(paths, key=lambda steps: sum(step["delay"] for step in steps), default=[]):
        time += step["delay"]
        if step["type"] in ("clk-to-q", "routing"):
            cells.append((round(time, 2), step["to"]["cell"]))
    return cells
