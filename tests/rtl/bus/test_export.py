import re
import subprocess

import pytest

from tests.rtl.copier import Copier
from tests.support import DEFAULT, TINY
from vortex_hdl.cli import main
from vortex_hdl.isa.control import Register
from vortex_hdl.rtl.bus.export import soc_config, soc_header
from vortex_hdl.rtl.bus.registers import SocRegister
from vortex_hdl.tools.host_compiler import host_compiler
from vortex_hdl.tools.toolsets import VERILATOR


def test_the_headers_of_two_gpus_share_no_name():
    left, right = (set(re.findall(r"(?:#define|void) (\w+)", soc_header(name))) for name in ("left", "right"))
    assert {"LEFT_REG_COMMAND", "LEFT_REGISTERS_H", "left_map"} <= left and not left & right
    assert "VORTEX" not in soc_header("left")


def test_the_header_compiles_and_its_helpers_reach_the_right_registers(tmp_path):
    (tmp_path / "vortex_registers.h").write_text(soc_header("vortex"))
    source, program = __file__.replace("test_export.py", "header_user.c"), tmp_path / "user"
    command = [host_compiler(), "-x", "c", "-std=c99", "-Wall", "-Wextra", "-Werror", f"-I{tmp_path}", source]
    subprocess.run([*command, "-o", program], env=VERILATOR.environment(), check=True)
    lines = subprocess.run([program], capture_output=True, text=True, check=True).stdout.splitlines()
    assert dict(tuple(int(word, 16) for word in line.split()) for line in lines) == {
        Register.ARGUMENT: 0x0102_0304,
        Register.SELECT: 0x0301,
        Register.COMMAND: 1,
        SocRegister.WINDOW_BASE + 0x70: 0x8000_0000,
        SocRegister.WINDOW_MASK + 0x70: 0xFFF0_0000,
        SocRegister.WINDOW_TARGET + 0x70: 0x4010_0000,
    }


@pytest.mark.parametrize(
    ("bus", "some_ports"),
    [
        ("axi4", "m_axi_awaddr m_axi_rlast s_axil_wstrb"),
        ("wishbone", "wbm_adr_o wbm_cti_o wbs_dat_i wbs_ack_o"),
    ],
)
def test_generate_writes_the_block_and_its_header(bus, some_ports, tmp_path, monkeypatch):
    monkeypatch.setattr("vortex_hdl.rtl.gpu.Gpu", Copier)
    assert (
        main(["generate", f"--bus={bus}", "--data-width=32", "--name=gpu0", f"-o{tmp_path / 'gpu.v'}"]) == 0
    )
    verilog = (tmp_path / "gpu.v").read_text()
    ports = re.findall(r"\w+", re.search(r"^module gpu0\((.*?)\);", verilog, re.MULTILINE | re.DOTALL)[1])
    assert {"clk", "rst", "irq", *some_ports.split()} <= set(ports)
    assert "bus_bytes = 4" in verilog
    VERILATOR.run("verilator", ["--lint-only", "-Wall", tmp_path / "gpu.v"])
    assert (tmp_path / "gpu.h").read_text() == soc_header("gpu0")


def test_the_default_width_is_the_memory_port_unless_wishbone_has_none_so_wide():
    assert soc_config(DEFAULT, "axi4", None).bus_bytes == 64
    assert soc_config(TINY, "axi4", None).bus_bytes == 16
    assert soc_config(DEFAULT, "wishbone", None).bus_bytes == 4
    assert soc_config(DEFAULT.replace(bus_bytes=8), "wishbone", None).bus_bytes == 8


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--bus axi4 --data-width 48", "one of 32, 64, 128, 256, 512, not 48"),
        ("--bus axi4 --data-width 256 --preset tiny", "add --set line_bytes=32"),
        ("--data-width 32", "need --bus"),
        ("--name 2x2", "a letter and up to 63"),
        ("--name logic", "a keyword of Verilog"),
        ("--bus wishbone --header gpu.v", "another output"),
    ],
)
def test_bad_bus_options_are_refused_before_anything_is_written(
    flags, message, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    assert main(["generate", "-o", "gpu.v", *flags.split()]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
