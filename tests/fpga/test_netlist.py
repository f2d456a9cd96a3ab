"""A kernel on the netlist that `synth_ecp5` makes of a board's system."""

from pathlib import Path

import pytest

from tests.backends.board.simulated import SMALL_SDRAM, SimulatedBoard, board_command, system_verilog
from tests.backends.board.test_programs import reverses_groups
from tests.support import TINY
from vortex_hdl import Device, Gpu
from vortex_hdl.backends.board.link import TIMEOUT_SETTING
from vortex_hdl.fpga.area import ECP5
from vortex_hdl.fpga.synthesis import synthesize
from vortex_hdl.tools.toolsets import YOSYS

CONFIG = TINY.replace(bus_bytes=4)
HARD_CELLS = Path(__file__).with_name("ecp5_hard_cells.v")
#: Those that select no mode which the models of the hard cells lack.
IGNORED_PARAMETERS = [
    *(f"INITVAL_{index:02X}" for index in range(64)),
    *"REGMODE_A REGMODE_B RESETMODE ASYNC_RESET_RELEASE CSDECODE_A CSDECODE_B CLKAMUX CLKBMUX".split(),
    *"WRITEMODE_A WRITEMODE_B GSR".split(),
]


def gate_level(netlist, directory):
    """Verilog of the netlist, with Yosys's own models of carry chains, flip-flops and LUT RAMs."""
    (directory / "netlist.json").write_bytes(netlist.path.read_bytes())
    (directory / "lut.v").write_bytes(HARD_CELLS.with_name("ecp5_lut.v").read_bytes())
    script = [
        "read_json netlist.json",
        "delete =A:blackbox",
        f"setparam {' '.join(f'-unset {name}' for name in IGNORED_PARAMETERS)} t:DP16KD",
        "read_verilog -nowb -DNO_INCLUDES +/ecp5/cells_sim.v",
        "delete =DP16KD =LUT4",
        "read_verilog lut.v",
        "hierarchy -top board",
        "proc",
        "flatten",
        "splitnets",
        "opt_expr -mux_bool",
        "opt_clean -purge",
        "rename -hide w:*",
        "write_verilog -noattr gates.v",
    ]
    YOSYS.run("yosys", ["-q", "-p", "; ".join(script)], cwd=directory)
    return (directory / "gates.v").read_text() + HARD_CELLS.read_text()


@pytest.mark.fpga
def test_a_kernel_runs_on_the_synthesised_netlist(tmp_path, monkeypatch):
    monkeypatch.setenv(TIMEOUT_SETTING, "1800")
    netlist = synthesize(
        {"board.v": system_verilog(Gpu(CONFIG), CONFIG, SMALL_SDRAM)}, "board", ECP5, for_routing=True
    )
    assert netlist.area.block_rams and netlist.area.multipliers
    with SimulatedBoard(board_command(gate_level(netlist, tmp_path), SMALL_SDRAM)) as board:
        with Device(CONFIG, backend="board", port=board.port) as device:
            assert reverses_groups(device)
