"""From a target to a directory with its SoC's sources and BIOS, a report, and for an ECP5 the bitstream."""

import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..files import write_bytes
from ..fpga import bitstream, nextpnr
from ..fpga.area import Area
from ..fpga.flow import BITSTREAM, DoesNotFit, new_report, peak_gflops, write_report
from ..fpga.forecast import Forecast, Stage, forecasting
from ..fpga.routed import Routed
from ..fpga.synthesis import synthesize
from ..tools.progress import progress
from .generation import generate, sources_of
from .targets import Target

#: The net of the CPU's and the GPU's clock. The network's PHY has a clock of its own.
_SYSTEM_CLOCK = "sys_clk"


def write_sources(soc: Any, directory: Path) -> None:
    with progress("Generating the SoC with LiteX, and compiling its BIOS"):
        generate(soc, directory)
    _gather_sources(soc, directory / "gateware")


def _gather_sources(soc: Any, gateware: Path) -> None:
    """LiteX's scripts name files by their paths on this machine, and Vivado may be on another."""
    scripts = [gateware / f"{soc.get_build_name()}{suffix}" for suffix in (".tcl", ".ys")]
    texts = {script: script.read_text() for script in scripts if script.is_file()}
    for name, *_ in soc.platform.sources:
        source = gateware / name
        write_bytes(gateware / source.name, source.read_bytes())
        texts = {script: text.replace(name, source.name) for script, text in texts.items()}
    for script, text in texts.items():
        write_bytes(script, text.encode())


def build(target: Target, soc: Any, directory: Path, *, flow: str, seed: int) -> dict[str, Any]:
    """Takes what `write_sources` left. Returns the report, which is written even if the SoC does not fit."""
    config, top, part = soc.vortex.config, soc.get_build_name(), target.ecp5
    stages = [Stage.SYNTHESIS, *(bitstream.STAGES[flow] if part else ())]
    with forecasting(Forecast(stages, target.capacity.luts // 2)) as forecast:
        sources, log = sources_of(soc, directory), directory / "yosys.log"
        netlist = synthesize(sources, top, target.family, for_routing=True, log=log)
        forecast.luts = netlist.area.luts
        report = new_report(config, netlist.area, None) | {
            "clock_mhz": target.clock_mhz,
            "part": target.part,
            "capacity": asdict(target.capacity),
            "memory_bytes": soc.vortex.host_bytes,
        }
        write_report(directory, report)
        _check_fit(target, netlist.area)
        if not part:
            return report

        pins = (directory / "gateware" / f"{top}.lpf").read_text()
        floorplan = target.floorplan(config)
        design = bitstream.Design(netlist.path, pins, part, target.clock_mhz, seed, floorplan)
        routed = bitstream.place_and_route(design, directory, flow=flow)
        report |= _clock_figures(routed) | {"flow": routed.flow, "seed": seed}
        report["tools"]["nextpnr"] = nextpnr.version()
        write_report(directory, report)
        check_timing(routed, seed)
        write_bytes(directory / BITSTREAM, bitstream.pack(routed, part, directory))

    report |= {"bitstream": BITSTREAM, "read_back": bool(routed.cells)}
    report |= {"peak_gflops": peak_gflops(config, target.clock_mhz)}
    write_report(directory, report)
    return report


def _check_fit(target: Target, area: Area) -> None:
    if excess := area.excess(target.capacity):
        raise DoesNotFit(
            f"The SoC does not fit the {target.part}: it needs {' and '.join(excess)}. Try fewer --threads."
        )


def _clocks(routed: Routed) -> dict[str, tuple[float, float]]:
    """By LiteX's names, to which nextpnr adds those of its buffers."""
    return {re.sub(r"^\$glbnet\$|\$TRELLIS_IO_IN$", "", net): mhz for net, mhz in routed.clocks.items()}


def _clock_figures(routed: Routed) -> dict[str, Any]:
    clocks = {
        name: {"fmax_mhz": round(reached, 2), "clock_mhz": round(needed, 2)}
        for name, (reached, needed) in _clocks(routed).items()
    }
    fmax = clocks[_SYSTEM_CLOCK]["fmax_mhz"]
    return {"fmax_mhz": fmax, "clocks": clocks, "critical_path": routed.critical_path}


def check_timing(routed: Routed, seed: int) -> None:
    missed = {name: mhz for name, mhz in _clocks(routed).items() if mhz[0] < mhz[1]}
    if not missed:
        return
    faults = [
        f"{name} reaches {reached:.2f} MHz of {needed:.4g}" for name, (reached, needed) in missed.items()
    ]
    remedy = (
        "a lower --clock, or fewer --threads" if _SYSTEM_CLOCK in missed else "--uart in place of Ethernet"
    )
    raise DoesNotFit(
        f"The SoC misses timing: {', and '.join(faults)}.\n"
        f"Try another placement with --seed {seed + 1}, or {remedy}."
    )
