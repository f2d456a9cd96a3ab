"""Places a netlist on an ECP5 with nextpnr, and anneals that for the clock with `native/annealer`.

nextpnr places mostly for short wires, and then only takes moves that gain at once. In a full chip that leaves
paths of a few LUTs which cross it several times.
"""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import nextpnr
from .delays import TimingGraph, read_sdf
from .design import Design
from .fabric import Place, Tie, Tile, TileKind, is_movable, read_tiles, shared_inputs, ties
from .native_steps import Rows, run_native
from .nextpnr import Part
from .steps import LOG

_CLOCK = re.compile(r"Max frequency for clock +'(.*)': .* at ([\d.]+) MHz\)")


@dataclass(frozen=True)
class Placed:
    #: nextpnr's JSON.
    design: dict[str, Any]
    graph: TimingGraph
    part: Part
    #: In MHz, by net. nextpnr derives them while it packs, and leaves them out of its JSON.
    clocks: dict[str, float]

    @property
    def module(self) -> dict[str, Any]:
        (module,) = self.design["modules"].values()
        return module


def place(design: Design, *, log: Path | None = None) -> Placed:
    outputs = "--write", "placed.json", "--sdf", "placed.sdf"
    options = [*design.options(), "--no-tmdriv", "--no-route", *outputs]
    directory = nextpnr.run(
        "Placing with nextpnr", "nextpnr-ecp5", options, design.inputs(), log, may_be_native=True
    )
    with (directory / "placed.sdf").open() as lines:
        graph = read_sdf(lines)
    clocks = {net: float(mhz) for net, mhz in _CLOCK.findall((directory / LOG).read_text(errors="replace"))}
    placed = Placed(json.loads((directory / "placed.json").read_text()), graph, design.part, clocks)
    hurry_faster_clocks(placed, design.mhz)
    return placed


def hurry_faster_clocks(placed: Placed, mhz: float) -> None:
    """The annealer and the router know one period, so the time that a faster clock lacks counts as set-up."""
    nets, cells = placed.module["netnames"], placed.module["cells"]
    lacking = {
        nets[net]["bits"][0]: round(1e6 / mhz - 1e6 / faster)
        for net, faster in placed.clocks.items()
        # The log rounds the frequencies.
        if faster > mhz + 0.01
    }
    for cell, port in placed.graph.setups:
        ports = cells[cell]["connections"]
        clocks = [bit for name in ("CLK", "WCK", "CLKA", "CLKB") for bit in ports.get(name, ())]
        placed.graph.setups[cell, port] += max((lacking.get(bit, 0) for bit in clocks), default=0)


def anneal(placed: Placed, *, seed: int, log: Path | None = None) -> None:
    """Moves the cells to better places."""
    cells, tiles = placed.module["cells"], read_tiles(placed.part.device)
    for cell in cells.values():
        if not is_movable(cell):
            tiles.pop(Place.of(cell)[:2], None)
    inputs = {"timing.txt": placed.graph.rows(cells), "cells.txt": _rows(cells, tiles)}
    directory = run_native("Annealing the placement", "annealer", [str(seed)], inputs, log)
    places = (Place(*map(int, line.split())) for line in (directory / "places.txt").read_text().splitlines())
    for cell, place in zip(cells.values(), places, strict=True):
        if tile := tiles.get(place[:2]):
            cell["attributes"]["NEXTPNR_BEL"] = place.bel(tile)


def _rows(cells: dict[str, Any], tiles: dict[tuple[int, int], Tile]) -> Rows:
    """What `read_design` in native/annealer/design.h takes."""
    places = [Place.of(cell) for cell in cells.values()]
    width, height = (max(point[axis] for point in [*places, *tiles]) + 1 for axis in (0, 1))
    yield width, height
    for y in range(height):
        yield (tiles[x, y].kind if (x, y) in tiles else TileKind.FROZEN for x in range(width))

    tied, classes = ties(dict(zip(places, cells.values(), strict=True))), dict[str, int]()
    yield (len(cells),)
    for place, cell in zip(places, cells.values(), strict=True):
        shared = (classes.setdefault(inputs, len(classes)) for inputs in shared_inputs(cell))
        yield *place, tied.get(place, Tie.FREE), *shared
