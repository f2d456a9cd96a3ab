"""Where a netlist's area goes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from ..hierarchy import Instance
from .netlist import Netlist

#: A square micron, in square millimetres.
MM2 = 1e-6

_Path = tuple[str, ...]


def area_by_unit(netlist: Netlist, parts: list[Instance]) -> list[dict[str, Any]]:
    """An entry for each unit, ready for JSON, before those inside it and before smaller siblings.

    Numbered siblings, such as the lanes, are added up. An entry includes the units inside it.
    """
    own: dict[str, Counter[str]] = defaultdict(Counter)
    for gate in netlist.gates:
        figures = own[gate.unit]
        figures["area"] += gate.cell.area  # pyright: ignore[reportArgumentType]
        figures["flip_flops"] += bool(gate.cell.clock)

    totals: dict[_Path, Counter[str]] = defaultdict(Counter)
    inside: dict[_Path, dict[_Path, None]] = defaultdict(dict)
    for part in parts:
        path = tuple(re.sub(r"(?<!^l)_?\d+$", "", name) for name in part.path.split(".") if name)
        totals[path]["copies"] += 1
        own[part.path]["ram_bits"] = part.macro.bits if part.macro else 0
        for depth in range(len(path) + 1):
            totals[path[:depth]].update(own[part.path])
        if path:
            inside[path[:-1]][path] = None

    def entries(path: _Path) -> Iterator[dict[str, Any]]:
        figures = totals[path]
        yield {
            "unit": ".".join((netlist.name, *path)), "copies": figures["copies"],
            "area_mm2": round(figures["area"] * MM2, 6), "flip_flops": figures["flip_flops"],
            "ram_bits": figures["ram_bits"],
        }  # fmt: skip
        for child in sorted(inside[path], key=lambda child: -totals[child]["area"]):
            yield from entries(child)

    return list(entries(()))
