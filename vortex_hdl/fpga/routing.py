"""Routing for the ECP5 with `native/router`, and packing with Project Trellis.

nextpnr then adds the clock tree and the wires that leave no choice, checks every route and times the design.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import nextpnr
from .fabric import wire_of
from .native_steps import run_native
from .placement import Placed

_SLOWEST_GRADE = 6


@dataclass(frozen=True)
class Routed:
    fmax_mhz: float
    #: The cells along the slowest path, each with the time in nanoseconds at which the signal reaches it.
    critical_path: list[tuple[float, str]]
    configuration: Path


def route(placed: Placed, *, log: Path | None = None) -> None:
    """Gives the nets their wires."""
    cells, pins = placed.module["cells"], placed.graph.pins
    arguments = [nextpnr.chip_database(placed.platform), str(int(placed.platform.speed) - _SLOWEST_GRADE)]
    wires = (wire_of(cells[cell], port) for cell, port in pins)
    inputs = {"timing.txt": placed.graph.rows(cells), "wires.txt": wires}
    directory = run_native("Routing", "router", arguments, inputs, log)
    nets = {net["bits"][0]: net for net in placed.module["netnames"].values()}
    for line in (directory / "routes.txt").read_text().splitlines():
        number, routing = line.split()
        cell, port = pins[int(number)]
        nets[cells[cell]["connections"][port][0]]["attributes"]["ROUTING"] = routing


def finish(placed: Placed, mhz: float, *, log: Path | None = None) -> Routed:
    # A design that nextpnr reads back brings its settings along, and those win over the command line's.
    placed.module["settings"] |= {"router": "router1", "target_freq": f"{mhz * 1e6:f}"}
    options = [
        *nextpnr.device_options(placed.platform), "--json", "routed.json", "--no-pack", "--no-place",
        "--textcfg", "routed.config", "--report", "timing.json", "--timing-allow-fail",
        # It has forgotten which LUTs are carry cells or RAM, whose inputs it must not exchange.
        "--disable-router-lutperm",
    ]  # fmt: skip
    inputs = {"routed.json": _with_open_ports(placed)}
    directory = nextpnr.run("Checking and timing with nextpnr", "nextpnr-ecp5", options, inputs, log)
    report = json.loads((directory / "timing.json").read_text())
    fmax = min(clock["achieved"] for clock in report["fmax"].values())
    return Routed(fmax, _critical_path(report), directory / "routed.config")


def pack(routed: Routed, *, log: Path | None = None) -> bytes:
    options = ["--compress", "--input", "routed.config", "--bit", "board.bit"]
    inputs = {"routed.config": routed.configuration}
    return (nextpnr.run("Packing the bitstream", "ecppack", options, inputs, log) / "board.bit").read_bytes()


def _with_open_ports(placed: Placed) -> str:
    """nextpnr writes an open port as one of no bits, and would drop that on reading it back.

    It would then not tie the unused inputs of block RAMs, multipliers and PLLs to their constants.
    """
    cells = {
        name: cell | {"connections": {port: bits or ["x"] for port, bits in cell["connections"].items()}}
        for name, cell in placed.module["cells"].items()
    }
    (name,) = placed.design["modules"]
    return json.dumps(placed.design | {"modules": {name: placed.module | {"cells": cells}}})


def _critical_path(report: dict[str, Any]) -> list[tuple[float, str]]:
    clocked = [path["path"] for path in report["critical_paths"] if path["from"] == path["to"] != "<async>"]
    time, cells = 0.0, []
    for step in max(clocked, key=lambda steps: sum(step["delay"] for step in steps), default=[]):
        time += step["delay"]
        if step["type"] in ("clk-to-q", "routing"):
            cells.append((round(time, 2), step["to"]["cell"]))
    return cells
