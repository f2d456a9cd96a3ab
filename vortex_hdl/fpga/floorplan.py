"""Location constraints for an ECP5's block RAMs and multipliers.

These lie in a few rows. nextpnr lets them float between the rows while it places the logic, and then gives
each the first free site that it finds. Where a row is full, that can be on the far side of the chip.
"""

import json
import re
import sys
from collections.abc import Mapping
from pathlib import Path

from .fabric import OTHER_SLOT, Place, TileKind, read_tiles

#: For each regular expression, the column and row near which the cells go that have it in their names.
Floorplan = Mapping[str, tuple[int, int]]

_KINDS = {"DP16KD": TileKind.BLOCK_RAM, "PDPW16KD": TileKind.BLOCK_RAM, "MULT18X18D": TileKind.MULTIPLIER}


def constrained(netlist: Path, device: str, floorplan: Floorplan) -> str:
    """Yosys's JSON, with a `BEL` attribute on each cell that the floorplan names."""
    design, free = json.loads(netlist.read_bytes()), read_tiles(device)
    cells = {
        name: cell
        for module in design["modules"].values()
        for name, cell in sorted(module["cells"].items())
        if cell["type"] in _KINDS
    }
    for pattern, (x, y) in floorplan.items():
        if not (named := [name for name in cells if re.search(pattern, name)]):
            print(f"The floorplan's {pattern} finds no block RAM or multiplier to place.", file=sys.stderr)
        kinds = {name: _KINDS[cells[name]["type"]] for name in named}
        for kind in TileKind.BLOCK_RAM, TileKind.MULTIPLIER:
            names = [name for name in named if kinds[name] is kind]
            # A step to another row counts double, so that a group stays in one.
            sites = sorted((abs(at[0] - x) + 2 * abs(at[1] - y), at) for at in free if free[at].kind is kind)
            for name, at in zip(names, sorted(at for _, at in sites[: len(names)]), strict=False):
                cells.pop(name)["attributes"]["BEL"] = Place(*at, OTHER_SLOT).bel(free.pop(at))
    return json.dumps(design)
