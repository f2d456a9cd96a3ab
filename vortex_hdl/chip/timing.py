"""Static timing analysis with OpenSTA."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from ..errors import ToolError
from ..fpga.steps import run_step

SETTING = "VORTEX_HDL_OPENSTA"

_POINT = re.compile(r"^ *(-?[\d.]+) +(-?[\d.]+) +[v^] (\S+?)(?:/(\S+))? \((\S+)\)$", re.MULTILINE)
_SLACK = re.compile(r"^ *(-?[\d.]+) +slack", re.MULTILINE)


class Timing(NamedTuple):
    slack_ns: float
    #: Of the slowest path: the names of its parts or ports, each with the signal's arrival in ns.
    path: list[tuple[str, float]]


def find_opensta() -> str | None:
    return shutil.which("sta", path=os.environ.get(SETTING) or None)


def opensta() -> tuple[str, str]:
    """The program, and its version."""
    if not (program := find_opensta()):
        if directory := os.environ.get(SETTING):
            raise ToolError(f"{SETTING} names {directory}, which lacks OpenSTA's program sta")
        raise ToolError(
            "Timing a chip needs OpenSTA, and its program sta is not on PATH. On Debian or Ubuntu, run "
            f"`apt-get install opensta`; or set {SETTING} to the directory that holds it."
        )
    try:
        answer = subprocess.run(
            [program, "-version"], stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
    except OSError as error:
        raise ToolError(f"Cannot run {program}: {error.strerror}") from None
    if answer.returncode:
        raise ToolError(f"{program} -version failed with status {answer.returncode}: {answer.stderr.strip()}")
    return os.path.abspath(program), answer.stdout.strip()


def script(top: str) -> str:
    return f"""\
read_liberty cells.lib
read_verilog netlist.v
link_design {top}
set_cmd_units -time ns
read_sdc constraints.sdc
check_setup -unconstrained_endpoints
report_checks -path_delay max -digits 3
"""


def analyse(files: dict[str, str], log: Path | None) -> Timing:
    """`files` are `timing.tcl`, a `script`, and those that it reads."""
    program, version = opensta()
    directory = run_step(
        "Timing with OpenSTA", lambda: [program, "-no_init", "-no_splash", "-exit", "timing.tcl"],
        identity=[program, version], inputs=files, log=log,
    )  # fmt: skip
    # Its status is 0 whatever happens.
    report = (directory / "tool.log").read_text(errors="replace")
    errors = [line for line in report.splitlines() if line.startswith("Error") or "black box" in line]
    if errors or not (slack := _SLACK.search(report)):
        where = f"; its log is {log}" if log else ""
        raise ToolError(
            "\n".join([f"OpenSTA could not time the design{where}:", *(errors[:5] or [report[-500:]])])
        )
    points = _POINT.findall(report.partition("data arrival time")[0])
    return Timing(float(slack[1]), list({name: float(arrival) for _, arrival, name, _, _ in points}.items()))
