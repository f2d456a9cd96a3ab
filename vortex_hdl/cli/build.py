"""`vortex-hdl build`"""

import argparse
import sys
from dataclasses import astuple, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..config import Config
from ..errors import InputError
from ..fpga import Sdram
from ..fpga.area import ECP5, RESOURCES, Area
from ..fpga.board import FLOWS, board_files, load_board
from . import chip, options

if TYPE_CHECKING:
    from ..fpga.project import Project

HELP = "Make a bitstream or a vendor's project for an FPGA board, or estimate a GPU's area"


def configure(parser: argparse.ArgumentParser) -> None:
    boards = ", ".join(board_files())
    parser.add_argument("board", nargs="?", metavar="BOARD", help=f"{boards}, or your own board's .py file")
    parser.add_argument("-o", "--output", metavar="DIR", help="for the bitstream, report.json and the logs")
    parser.add_argument("--clock", type=float, metavar="MHZ", help="the clock (default: the board's)")
    parser.add_argument(
        "--flow", choices=FLOWS, default=FLOWS[0],
        help="on an ECP5, fast adds our annealer and router for a higher clock; stock is nextpnr alone",
    )  # fmt: skip
    parser.add_argument(
        "--sdram-lead", type=float, metavar="NS", help="how early the SDRAM's clock is (default: the board's)"
    )
    parser.add_argument("--seed", type=options.number, default=1, metavar="N", help="chooses a placement")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--program", action="store_true", help="then load the board with openFPGALoader")
    action.add_argument(
        "--estimate", action="store_true",
        help="print the area by unit and in all, without routing; with no BOARD, of the GPU alone on an ECP5",
    )  # fmt: skip
    action.add_argument(
        "--estimate-units", action="store_true", help="only the first, quicker half of --estimate"
    )
    chip.add_library(parser, "with --estimate, the area and clock as a chip of this cell library")
    options.add_hardware(parser)


def execute(arguments: argparse.Namespace) -> int:
    if arguments.liberty is not None:
        return chip.execute(arguments)
    estimating = arguments.estimate or arguments.estimate_units
    if arguments.board is None and (not estimating or arguments.clock is not None):
        raise InputError(f"Name a board: {', '.join(board_files())}, or your own board's .py file")
    if arguments.output is None and not estimating:
        raise InputError("Name the directory for the results, with -o DIR")
    check_seed(arguments.seed)
    project = None if arguments.board is None else _project(arguments)
    if estimating:
        _estimate(project, project.config if project else options.config_of(arguments), arguments)
    elif project:
        _build(project, arguments)
    return 0


def check_seed(seed: int) -> None:
    if not 0 <= seed < 1 << 31:
        raise InputError(f"--seed must be from 0 to {(1 << 31) - 1}, not {seed}")


def _project(arguments: argparse.Namespace) -> "Project":
    board = load_board(arguments.board)
    if arguments.sdram_lead is not None:
        if not isinstance(board.memory, Sdram):
            raise InputError("--sdram-lead is for a board with SDRAM")
        board = replace(board, sdram_lead_ns=arguments.sdram_lead)

    from ..fpga.bitstream import usable_flow
    from ..fpga.project import Project

    def project_for(flow: str) -> Project:
        usual = board.for_flow(flow)
        base = usual.config if arguments.preset is None else Config.preset(arguments.preset)
        chosen = usual.with_config(base.replace(**options.settings_of(arguments)))
        return Project(chosen if arguments.clock is None else replace(chosen, clock_mhz=arguments.clock))

    project = project_for(arguments.flow)
    if project.family is not ECP5 or usable_flow(arguments.flow, project.ecp5) == arguments.flow:
        return project
    # The stock flow has a GPU and a clock of its own, also where it stands in for the other.
    arguments.flow = "stock"
    return project_for("stock")


def _build(project: "Project", arguments: argparse.Namespace) -> None:
    from ..fpga import flow, programming
    from ..fpga.project import TOP

    if arguments.program and project.family is not ECP5:
        raise InputError(
            f"--program is for ECP5 boards; a bitstream for the {project.part} needs its vendor's tools"
        )
    loader = programming.programmer(project.board.programmer) if arguments.program else None
    directory = output_directory(arguments.output)
    report = flow.build(project, directory, flow=arguments.flow, seed=arguments.seed)
    print_summary(report, project.capacity, directory, directory / f"build_{TOP}.sh")
    if loader:
        programming.program(loader, directory / flow.BITSTREAM)


def _estimate(project: "Project | None", config: Config, arguments: argparse.Namespace) -> None:
    from ..fpga import flow
    from ..fpga.project import TOP, bare_sources
    from ..fpga.synthesis import area_by_unit, synthesize, unit_table

    directory = None if arguments.output is None else output_directory(arguments.output)
    design = (project.sources, TOP, project.family) if project else (*bare_sources(config), ECP5)
    print(unit_table(area_by_unit(*design, log=directory and directory / "yosys-units.log")), flush=True)
    print("Each unit is counted alone, with the logic that its neighbours leave unused.", flush=True)
    if arguments.estimate_units:
        return
    area = synthesize(*design, log=directory and directory / "yosys.log").area
    print(f"As a whole: {_usage(area, project and project.capacity)}", flush=True)
    if directory:
        flow.write_report(directory, flow.new_report(config, area, project))
    if project:
        flow.check_fit(project, area)


def output_directory(path: str) -> Path:
    from ..fpga.flow import REPORT, make_directory

    directory = make_directory(path)
    options.check_outputs([directory / REPORT])
    options.check_implied(directory / REPORT, b'"peak_gflops"', "name another directory")
    return directory


def print_summary(report: dict[str, Any], capacity: Area, directory: Path, script: Path) -> None:
    """`script` is the one that starts the vendor's tools, if the report has no bitstream."""
    from ..fpga.flow import BITSTREAM, REPORT

    lines = [_usage(Area(*(report[field.name] for field in fields(Area))), capacity)]
    if report["bitstream"]:
        lines.append(f"Runs at {report['clock_mhz']:g} MHz, and could at {report['fmax_mhz']:g} MHz")
        if report["read_back"]:
            lines.append("The placement is legal, and the bitstream reads back as the design")
        lines.append(f"Wrote {directory / BITSTREAM} and {directory / REPORT}")
    else:
        lines.append(
            f"Wrote the project and {directory / REPORT}. Only Yosys has checked it, without routing."
        )
        lines.append(f"To build it with the vendor's tools, run `sh {script.name}` in {script.parent}")
    print(*lines, sep="\n", file=sys.stderr)


def _usage(area: Area, capacity: Area | None) -> str:
    shares = [
        f" ({used / max(present, 1):.0%})"
        for used, present in zip(astuple(area), astuple(capacity or area), strict=True)
    ]
    rows = zip(astuple(area), RESOURCES, shares, strict=True)
    return ", ".join(f"{used:,} {name}{share if capacity else ''}" for used, name, share in rows)
