"""From a project to a directory that holds its bitstream, or its vendor's project, and a report."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ..config import Config, Sizes
from ..errors import InputError, ToolError, VortexError
from ..files import write_bytes
from ..rtl.board.memories import Sdram
from ..tools.toolsets import YOSYS
from . import advice, nextpnr
from .area import ECP5, Area
from .bitstream import STAGES, Design, pack, place_and_route
from .clocks import LOWEST_MHZ
from .forecast import Forecast, Stage, forecasting
from .project import TOP, Project
from .routed import Routed
from .synthesis import Netlist, synthesize

BITSTREAM = "vortex.bit"
REPORT = "report.json"
#: Another placement of the same design is often a little slower.
_CLOCK_MARGIN = 0.97


class DoesNotFit(VortexError):
    """A design is too large for its FPGA, or too slow for its clock."""


def make_directory(path: str) -> Path:
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        reason = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"Cannot write to the directory {path}: {reason}") from None
    return Path(path)


def new_report(config: Config, area: Area, project: Project | None) -> dict[str, Any]:
    """What is known after synthesis. The rest is null until a design has been routed and has met timing."""
    report: dict[str, Any] = asdict(area) | {
        "fmax_mhz": None,
        "clock_mhz": project and round(project.clock.mhz, 2),
        "peak_gflops": None,
        "bitstream": None,
        "config": asdict(config),
        "tools": {"yosys": YOSYS.found_version()},
    }
    if project:
        report |= {
            "part": project.part,
            "capacity": asdict(project.capacity),
            "memory_bytes": project.board.memory.size,
            "sdram_lead_ns": project.board.sdram_lead_ns if isinstance(project.board.memory, Sdram) else None,
        }
    return report


def write_report(directory: Path, report: dict[str, Any]) -> None:
    write_bytes(directory / REPORT, (json.dumps(report, indent=2) + "\n").encode())


def build(project: Project, directory: Path, *, flow: str = "fast", seed: int = 1) -> dict[str, Any]:
    """Returns the report, which is written even if the design then does not fit."""
    for name, text in project.files.items():
        write_bytes(directory / name, text.encode())
    stages = [Stage.SYNTHESIS, *(STAGES[flow] if project.family is ECP5 else ())]
    with forecasting(Forecast(stages, _likely_luts(project))) as forecast:
        log = directory / "yosys.log"
        netlist = synthesize(project.sources, TOP, project.family, for_routing=True, log=log)
        forecast.luts = netlist.area.luts
        report = new_report(project.config, netlist.area, project)
        write_report(directory, report)
        check_fit(project, netlist.area)
        if project.family is not ECP5:
            return report

        routed = _place_and_route(project, netlist, directory, flow, seed)
        report |= {"fmax_mhz": round(routed.fmax_mhz, 2), "critical_path": routed.critical_path}
        report |= {"flow": routed.flow, "seed": seed}
        report["tools"]["nextpnr"] = nextpnr.version()
        write_report(directory, report)
        _check_timing(project, routed, seed)
        write_bytes(directory / BITSTREAM, pack(routed, project.ecp5, directory))

    report |= {"bitstream": BITSTREAM, "read_back": bool(routed.cells)}
    report |= {"peak_gflops": peak_gflops(project.config, project.clock.mhz)}
    write_report(directory, report)
    return report


def peak_gflops(config: Config, mhz: float) -> float:
    """Each FPU lane can start a fused multiply-add in every cycle."""
    return round(2 * config.cores * Sizes(config).fpu_lanes * mhz / 1000, 3)


def _likely_luts(project: Project) -> int:
    """Only for the time left, until synthesis has counted them."""
    return min(project.config.cores * (9000 + 6000 * project.config.threads), project.capacity.luts)


def _place_and_route(project: Project, netlist: Netlist, directory: Path, flow: str, seed: int) -> Routed:
    pins = project.files[f"{TOP}.lpf"]
    design = Design(netlist.path, pins, project.ecp5, project.clock.mhz, seed, project.board.floorplan)
    try:
        return place_and_route(design, directory, flow=flow)
    except ToolError as error:
        if not advice.is_crowded(project, area := netlist.area):
            raise
        problem = f"The design takes {area.luts:,} LUTs of {project.capacity.luts:,}, which is too crowded."
        raise DoesNotFit(f"{error}\n{problem}\n{advice.shape_that_fits(project, area)}") from None


def check_fit(project: Project, area: Area) -> None:
    if excess := area.excess(project.capacity):
        problem = f"The design does not fit the {project.part}: it needs {' and '.join(excess)}."
        raise DoesNotFit(f"{problem}\n{advice.shape_that_fits(project, area)}")


def _check_timing(project: Project, routed: Routed, seed: int) -> None:
    if routed.meets_timing:
        return
    lines = [
        f"The design misses timing: it reaches {routed.fmax_mhz:.2f} MHz of {project.clock.mhz:.4g} MHz."
    ]
    if path := routed.critical_path:
        lines.append(f"Its slowest path takes {path[-1][0]} ns, from {path[0][1]} to {path[-1][1]}.")
    remedies = [f"another placement with --seed {seed + 1}"]
    if (reachable := routed.fmax_mhz * _CLOCK_MARGIN) >= LOWEST_MHZ:
        slower = replace(project, board=replace(project.board, clock_mhz=reachable)).clock
        remedies.insert(0, f"this shape with --clock {round(slower.mhz, 2):g}")
    if project.config.threads > 1:
        remedies.append(f"shorter wires with --threads {project.config.threads // 2}")
    raise DoesNotFit("\n".join([*lines, f"Try {', or '.join(remedies)}."]))
