"""The stock flow: nextpnr alone packs, places, routes and times a design."""

import json
import math
from dataclasses import replace
from pathlib import Path

from ..errors import ToolError
from . import nextpnr
from .design import Design
from .forecast import STOCK_ROUTER_LINE
from .routed import OUTPUT_OPTIONS, Routed, read_routed

#: The router is stopped when it has laid this many connections, and had no fewer left after any of them.
_PATIENCE = 100_000


class Watchdog:
    """nextpnr never gives up on a design that it cannot route."""

    def __init__(self) -> None:
        self._fewest, self._since = math.inf, 0

    def __call__(self, line: str) -> None:
        if not (match := STOCK_ROUTER_LINE.match(line)):
            return
        laid, left = map(int, match.groups())
        if left < self._fewest:
            self._fewest, self._since = left, laid
        elif laid - self._since >= _PATIENCE:
            raise ToolError(
                f"nextpnr's router gets no further: {self._fewest:,} connections find no way. "
                "Try another --seed, fewer lanes, or --flow fast."
            )


def place_and_route(design: Design, *, log: Path | None = None) -> Routed:
    # router2 is quicker on small designs, but its conflicts grow without end on a GPU of four lanes.
    options = [*design.options(), "--router", "router1", *OUTPUT_OPTIONS, "--write", "routed.json"]
    activity = "Placing and routing with nextpnr"
    directory = nextpnr.run(
        activity, "nextpnr-ecp5", options, design.inputs(), log, may_be_native=True, watch=Watchdog()
    )
    routed = read_routed(directory, "stock")
    if nextpnr.native() or nextpnr.why_unknown(design.part):
        return routed
    (module,) = json.loads((directory / "routed.json").read_text())["modules"].values()
    return replace(routed, cells=module["cells"])
