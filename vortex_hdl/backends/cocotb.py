"""The RTL under Verilator, driven by the cocotb testbench in `sim/testbench`."""

import os
import sys
from pathlib import Path

from ..config import Config
from ..errors import ToolError
from ..files import PACKAGE, bundled
from .options import Options
from .simulator.backend import SimulatorBackend
from .simulator.build import cocotb_simulator
from .simulator.verilog import TOP


class CocotbBackend(SimulatorBackend):
    """Starts the simulator as cocotb's runner would, which cannot leave one running."""

    def __init__(self, config: Config, options: Options | None = None) -> None:
        self._options = options or Options()
        super().__init__(config, self._options)

    def command(self, waves: Path | None) -> tuple[list[str | Path], dict[str, str]]:
        environment = _environment()
        command: list[str | Path] = [cocotb_simulator(self.config, waves=waves is not None)]
        if waves:
            command += "--trace", "--trace-file", waves
        if (seed := self._options.state_seed) is not None:
            command += "+verilator+rand+reset+2", f"+verilator+seed+{seed % 0x7FFF_FFFF + 1}"
        return command, environment


def _environment() -> dict[str, str]:
    from cocotb_tools.config import pygpi_entry_point
    from find_libpython import find_libpython

    library = os.environ.get("LIBPYTHON_LOC") or find_libpython()
    if not library:
        raise ToolError(
            f"cocotb needs Python as a shared library, and found none for {sys.executable}. "
            "Install libpython, or set LIBPYTHON_LOC to it."
        )
    path = [str(bundled("sim") / "testbench"), str(PACKAGE.parent), *filter(None, sys.path)]
    return {
        "GPI_USERS": f"{library};{pygpi_entry_point()}",
        "PYGPI_PYTHON_BIN": sys.executable,
        "PYTHONPATH": os.pathsep.join(path),
        "COCOTB_TOPLEVEL": TOP,
        "COCOTB_TEST_MODULES": "device_server",
        "COCOTB_RESULTS_FILE": os.devnull,
        "COCOTB_TRUST_INERTIAL_WRITES": "1",
        "COCOTB_REWRITE_ASSERTION_FILES": "",
        "COCOTB_ANSI_OUTPUT": "0",
    }
