"""The gate-level count of `scripts/energy`, and the default table against it."""

import re
import subprocess

import numpy as np
import pytest

from scripts.energy.power import CYCLE_NS, CellEnergy, NetlistEnergy
from scripts.energy.sampling import Sampler
from tests.chip.cells import SKY130, Design
from tests.support import TINY
from vortex_hdl.bench.suite import KERNELS
from vortex_hdl.chip.estimate import synthesize, timing_files
from vortex_hdl.chip.library import Library
from vortex_hdl.chip.timing import find_opensta
from vortex_hdl.observe.energy.report import Parts
from vortex_hdl.observe.energy.table import DEFAULT_TABLE
from vortex_hdl.rtl.verilog import to_verilog

pytestmark = pytest.mark.skipif(not SKY130.exists(), reason="sky130 is not beside this checkout")


@pytest.mark.skipif(not find_opensta(), reason="OpenSTA is not installed")
def test_opensta_finds_the_same_power_for_the_same_activity(tmp_path):
    library = Library.load(SKY130)
    netlist = synthesize(to_verilog(Design(), "vortex"), library)
    files = timing_files(netlist)
    for activity in 0, 1:
        files["timing.tcl"] += f"set_power_activity -global -activity {activity}\nreport_power -digits 5\n"
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    log = subprocess.run(
        [find_opensta(), "-exit", "timing.tcl"], cwd=tmp_path, capture_output=True, text=True
    )
    totals = re.findall(r"(?m)^Total +(\S+) +(\S+)", log.stdout)
    (idle, _), (internal, switching) = np.array(totals, float) * CYCLE_NS * 1e3

    # Debian's OpenSTA charges each edge for both a rise and a fall, as the cost of the clock pins shows.
    cells = CellEnergy(library)
    clock_pins = sum(2 * cells.internal(gate.cell, "CLK", 0) for gate in netlist.gates if gate.cell.clock)
    assert (edges := round(idle / clock_pins, 1)) in (1, 2)
    ours = NetlistEnergy(netlist, cells).logic(np.ones(netlist.net_count))
    assert sum(ours.values()) == pytest.approx(switching + (internal - idle) / edges, rel=0.05)


@pytest.mark.fpga
def test_the_default_table_still_fits_the_gates(tmp_path):
    """If an edit to the RTL fails this, run `scripts.energy.derive` again."""
    sampler = Sampler(TINY, Library.load(SKY130), tmp_path)
    _, result, units = sampler.sample("cl-vecadd", KERNELS["cl-vecadd"].run, DEFAULT_TABLE)
    assert result.energy.picojoules == pytest.approx(sum(Parts.total(units.values())), rel=0.1)
