"""What users stored with an earlier version still opens.

`0.1.0/` holds what version 0.1.0 made of the sources there, with `cc` and with the command in SWEEP; all
the fields of its `tiny` preset; and a board in its terms. The ELF files have lost their debug sections since.
Never make these files again with a later version.
"""

import shutil
import tomllib
from dataclasses import asdict
from pathlib import Path

import pytest

from tests.support import TINY, VORTEX
from vortex_hdl import Config, Device
from vortex_hdl.cli import main
from vortex_hdl.fpga.board import load_board
from vortex_hdl.fpga.project import Project

STORED = Path(__file__).with_name("0.1.0")
SWEEP = "sweep sum.elf --preset tiny --vary memory_latency=20,100 -o sweep.csv"


def run(name, config, backend="verilator"):
    with Device(config, backend, max_cycles=500_000) as device:
        device.load(STORED / name)
        return device.run()


@pytest.mark.parametrize("name", ["sum.elf", "sum.vxbin"])
def test_a_program_runs(name):
    result = run(name, TINY)
    assert (result.console, result.exit_code, result.warnings) == ("285", 0, ())


@pytest.mark.parametrize("backend", ["verilator", "model"])
def test_a_spin_lock_within_a_warp_ends(backend):
    assert run("spin_lock.elf", VORTEX, backend).exit_code == sum(range(16))


def test_a_configuration_keeps_every_field():
    config = Config.load(STORED / "tiny.toml")
    assert tomllib.loads((STORED / "tiny.toml").read_text()).items() <= asdict(config).items()
    assert run("sum.elf", config, "model").console == "285"


def test_a_board_file_makes_a_project():
    project = Project(load_board(str(STORED / "board.py")))
    assert (project.config.threads, project.capacity.luts, round(project.clock.mhz)) == (4, 43848, 50)


def test_a_sweep_s_table_is_left_intact_and_not_resumed(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "work"))
    assert main(SWEEP.split()) == 2
    assert "2 results from another version of vortex-hdl" in capfd.readouterr().err
    assert Path("sweep.csv").read_bytes() == (STORED / "sweep.csv").read_bytes()
    assert main([*SWEEP.split(), "--restart"]) == 0
