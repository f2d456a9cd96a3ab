"""From any netlist for an ECP5 to its bitstream, by either flow. Each step leaves its log in a directory."""

import itertools
import sys
from pathlib import Path

from ..errors import ToolError
from . import nextpnr, stock
from .design import Design
from .forecast import Stage, begin
from .nextpnr import Part
from .placement import anneal, place
from .readback import Readback
from .routed import Routed
from .routing import finish, route

__all__ = ["STAGES", "Design", "Part", "pack", "place_and_route", "usable_flow"]

STAGES = {
    "fast": (Stage.SPREADING, Stage.REFINING, Stage.ANNEALING, Stage.ROUTING, Stage.CHECKING, Stage.PACKING),
    "stock": (Stage.SPREADING, Stage.REFINING, Stage.STOCK_ROUTING, Stage.PACKING),
}
_FAULTS_SHOWN = 5


def usable_flow(flow: str, part: Part) -> str:
    """`flow`, unless that is "fast" and our tools do not know the nextpnr that is installed."""
    if flow == "fast" and (reason := nextpnr.why_unknown(part)):
        print(f"{reason}, so this build uses the stock flow.", file=sys.stderr)
        return "stock"
    return flow


def place_and_route(design: Design, directory: Path, *, flow: str) -> Routed:
    if usable_flow(flow, design.part) == "stock":
        return stock.place_and_route(design, log=directory / "nextpnr.log")
    placed = place(design, log=directory / "place.log")
    anneal(placed, seed=design.seed, log=directory / "anneal.log")
    route(placed, log=directory / "route.log")
    begin(Stage.CHECKING)
    return finish(placed, log=directory / "timing.log")


def pack(routed: Routed, part: Part, directory: Path) -> bytes:
    """The bitstream is read back, and must be the design."""
    begin(Stage.PACKING)
    options = ["--compress", "--input", "routed.config", "--bit", "board.bit"]
    inputs = {"routed.config": routed.configuration}
    packed = nextpnr.run("Packing the bitstream", "ecppack", options, inputs, directory / "ecppack.log")
    if routed.cells:
        readback = Readback(packed / "board.bit", part, log=directory / "ecpunpack.log")
        if faults := list(itertools.islice(readback.faults(routed.cells), _FAULTS_SHOWN)):
            lines = "The bitstream, read back, differs from the design:", *faults
            remedy = "Use --flow stock" if routed.flow == "fast" else "Try another --seed"
            raise ToolError("\n  ".join(lines) + f"\nThat is a fault of the {routed.flow} flow. {remedy}.")
    return (packed / "board.bit").read_bytes()
