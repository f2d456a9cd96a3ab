"""The stock flow: nextpnr alone packs, places, routes and times a design."""

import json
from dataclasses import replace
from pathlib import Path

from . import nextpnr
from .design import Design
from .routed import OUTPUT_OPTIONS, Routed, read_routed


def place_and_route(design: Design, *, log: Path | None = None) -> Routed:
    options = [*design.options(), "--router", "router2", *OUTPUT_OPTIONS, "--write", "routed.json"]
    activity = "Placing and routing with nextpnr"
    directory = nextpnr.run(activity, "nextpnr-ecp5", options, design.inputs(), log, may_be_native=True)
    routed = read_routed(directory, "stock")
    if nextpnr.native() or nextpnr.why_unknown(design.part):
        return routed
    (module,) = json.loads((directory / "routed.json").read_text())["modules"].values()
    return replace(routed, cells=module["cells"])
