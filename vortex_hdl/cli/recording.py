"""The options with which `run` and `env` ask for a trace, a profile or energy."""

import argparse
import os
from dataclasses import fields
from typing import Any

from ..observe.settings import EVERY_CYCLE, Recording
from .options import number

_MOST_WARPS = 1 << 16


def add_recording(parser: argparse.ArgumentParser) -> "argparse._ArgumentGroup":
    group = parser.add_argument_group("profile, trace and energy")
    group.add_argument("--profile", metavar="FILE.html", help="write a page that shows where the cycles went")
    group.add_argument(
        "--trace", metavar="FILE", help="record every instruction: FILE.json for Perfetto, or FILE.txt"
    )
    group.add_argument(
        "--trace-cycles", type=_cycles, metavar="START:STOP",
        help="trace from START until before STOP; either may be left out. The page's exact timeline follows",
    )  # fmt: skip
    group.add_argument("--trace-warps", type=_warps, metavar="LIST", help="trace these warps, such as 0,4-7")
    group.add_argument("--trace-kernel", metavar="NAME", help="trace only that kernel's own code")
    group.add_argument(
        "--trace-items", action="store_true", default=None,
        help="show each lane's work-item, which adds a few instructions to each",
    )  # fmt: skip
    add_energy(group)
    return group


def add_energy(parser: "argparse._ActionsContainer") -> None:
    parser.add_argument("--energy", action="store_true", help="estimate the energy of each unit")
    parser.add_argument("--energy-table", metavar="FILE.toml", help="the same, with these costs")


def energy_option(arguments: argparse.Namespace) -> bool | str | None:
    """`Device`'s argument `energy`, for a program in any directory."""
    if arguments.energy_table is not None:
        return os.path.abspath(arguments.energy_table)
    return arguments.energy or None


def recording_options(arguments: argparse.Namespace) -> dict[str, Any]:
    given = {field.name: getattr(arguments, field.name) for field in fields(Recording)}
    return given | {"energy": energy_option(arguments)}


def _cycles(text: str) -> range:
    start, colon, stop = text.partition(":")
    cycles = range(number(start or "0"), min(number(stop), EVERY_CYCLE.stop) if stop else EVERY_CYCLE.stop)
    if not colon or not 0 <= cycles.start < cycles.stop:
        raise argparse.ArgumentTypeError(f"expected START:STOP with 0 <= START < STOP, not {text!r}")
    return cycles


def _warps(text: str) -> list[int]:
    warps: set[int] = set()
    for part in text.split(","):
        first, dash, last = part.partition("-")
        span = range(number(first), number(last if dash else first) + 1)
        if not span or span.stop > _MOST_WARPS:
            raise argparse.ArgumentTypeError(f"expected warps such as 0,4-7, not {text!r}")
        warps.update(span)
    return sorted(warps)
