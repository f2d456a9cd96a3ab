"""Maps the GPU's Verilog to a library's cells with Yosys."""

import json
from pathlib import Path
from typing import Any

from ..fpga.steps import run_step
from ..hierarchy import instances
from ..tools.toolsets import YOSYS
from .library import Library

_ABC = "+strash;&get,-n;&dc2;&dch;&nf;&put"


def map_to_cells(verilog: str, top: str, library: Library, log: Path | None) -> dict[str, Any]:
    """The modules of Yosys's JSON, with the smallest cell of each function, and RAM macros left empty.

    Modules stay apart. So each cell belongs to a unit, and a lane is mapped once however many there are.
    Constants and unused outputs are followed across their ports.
    """
    macros = sorted({each.module for each in instances(verilog, top) if each.macro})
    script = [
        "read_verilog design.v",
        # A user's policy may hold an `ArrayLayout`, whose names clash: see `rtl/lib/items.py`.
        "rename -hide w:*[[]*",
        *(f"blackbox {module}" for module in macros),
        f"hierarchy -check -top {top}",
        "proc -norom", "opt -fast -nodffe -nosdff", "wreduce", "alumacc", "memory -nordff",
        "opt -fast -full -nodffe -nosdff", "techmap", "opt -fast -hier -nodffe -nosdff",
        "dfflibmap -liberty cells.lib", f"abc -liberty cells.lib -script {_ABC}", "opt_clean -purge",
        "write_json cells.json",
    ]  # fmt: skip
    cells = library.with_only(family[0] for family in library.sizes.values())
    directory = run_step(
        f"Mapping to {library.name} with Yosys", lambda: [YOSYS.directory() / "yosys", "-s", "script.ys"],
        identity=[YOSYS.found_version()], log=log,
        inputs={"design.v": verilog, "cells.lib": cells, "script.ys": "\n".join(script)},
    )  # fmt: skip
    return json.loads((directory / "cells.json").read_text())["modules"]
