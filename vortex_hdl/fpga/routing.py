"""Routing for the ECP5 with `native/router`.

nextpnr then checks the placement by its own rules, adds the clock tree and the wires that leave no choice,
checks every route and times the design.
"""

import json
from dataclasses import replace
from pathlib import Path

from . import nextpnr
from .delays import ROUTED
from .fabric import Exchange, wire_of
from .native_steps import Rows, run_native
from .placement import Placed
from .routed import OUTPUT_OPTIONS, Routed, read_routed

_SLOWEST_GRADE = 6


def route(placed: Placed, *, log: Path | None = None) -> None:
    """Gives the nets their wires."""
    cells, pins = placed.module["cells"], placed.graph.pins
    arguments = [str(placed.part.database), str(placed.part.speed - _SLOWEST_GRADE)]
    inputs = {"timing.txt": placed.graph.rows(cells), "wires.txt": _wires(placed)}
    directory = run_native("Routing", "router", arguments, inputs, log)
    nets = {net["bits"][0]: net for net in placed.module["netnames"].values()}
    for line in (directory / "routes.txt").read_text().splitlines():
        number, routing = line.split()
        cell, port = pins[int(number)]
        nets[cells[cell]["connections"][port][0]]["attributes"]["ROUTING"] = routing


def _wires(placed: Placed) -> Rows:
    """A LUT's inputs keep their places if nextpnr must route one of them, since it cannot exchange any."""
    cells, graph = placed.module["cells"], placed.graph
    wires = {(cell, port): wire_of(cells[cell], port) for cell, port in graph.pins}
    left = {
        sink[0]
        for sink, sources in graph.arcs.items()
        for source, delay in sources.items()
        if delay == ROUTED and wires[source][2] == "-"
    }
    return (
        (*wire, Exchange.NEVER if cell in left else exchange)
        for (cell, _), (*wire, exchange) in wires.items()
    )


def finish(placed: Placed, *, log: Path | None = None) -> Routed:
    # A design that nextpnr reads back brings its settings along, and those win over the command line's.
    # With every cell placed already, this placer moves none. It only ends with its check of every tile.
    placed.module["settings"] |= {"router": "router1", "placer": "sa", "placer1/startTemp": "0.0"}
    options = [
        *placed.part.options(), "--json", "routed.json", "--no-pack", *OUTPUT_OPTIONS, "--timing-allow-fail",
        # It has forgotten which LUTs are carry cells or RAM, whose inputs it must not exchange.
        "--disable-router-lutperm",
    ]  # fmt: skip
    inputs = {"routed.json": _with_open_ports(placed)}
    directory = nextpnr.run("Checking and timing with nextpnr", "nextpnr-ecp5", options, inputs, log)
    return replace(read_routed(directory, "fast", placed.clocks), cells=placed.module["cells"])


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
