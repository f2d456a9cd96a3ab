"""SoCs of litex-boards get a GPU, and their sources are written. LiteX is imported late, being an extra."""

import re
from pathlib import Path

import pytest

from tests.docs.manual import blocks
from tests.support import TINY
from vortex_hdl import InputError
from vortex_hdl.cli import litex, main

pytestmark = pytest.mark.litex


@pytest.fixture(autouse=True)
def directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_command_offers_every_target():
    from vortex_hdl.litex.targets import TARGETS

    assert tuple(TARGETS) == litex.BOARDS


def test_the_manuals_soc_has_a_gpu_on_its_ddr2(monkeypatch):
    from litex.soc.integration.builder import Builder

    def build_sources(builder, build=Builder.build):
        builder.compile_software = False
        build(builder, run=False)

    monkeypatch.setattr(Builder, "build", build_sources)
    (block,) = (block for block in blocks("python") if "vortex_hdl.litex" in block.text)
    exec(block.text, variables := {"__name__": "__main__"})
    assert variables["soc"].sdram.controller.settings.phy.memtype == "DDR2"
    assert "vortex vortex_gpu(" in Path("out/gateware/digilent_nexys4ddr.v").read_text()
    assert "VORTEX_INTERRUPT" in Path("out/software/include/generated/soc.h").read_text()


def test_the_artys_project_has_ddr3_and_ethernet_and_can_be_moved():
    assert main(["litex", "arty-a7", "--preset=tiny", "--sources-only", "--ip=192.0.2.7", "-o", "out"]) == 0
    gateware = Path("out").rename("moved") / "gateware"
    pins, script = ((gateware / f"digilent_arty.{kind}").read_text() for kind in ("xdc", "tcl"))
    assert "{ddram_dq[15]}" in pins and "{eth_rx_data[3]}" in pins
    sources = re.findall(r"read_verilog \{(.*)\}", script)
    assert sorted(sources) == ["VexRiscv.v", "digilent_arty.v", "vortex.v"]
    assert all((gateware / name).is_file() for name in sources)
    assert f"32'd{0xC000_0207}" in (gateware / "digilent_arty.v").read_text()
    assert (gateware / "digilent_arty_rom.init").stat().st_size > 10_000


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["arty-a7", "--program", "-o", "out"], "needs Vivado"),
        (["ecpix-5", "--clock=nan", "-o", "out"], "from 40 to 100 MHz"),
        (["ecpix-5", "--threads=3", "-o", "out"], "threads"),
        (["ecpix-5", "-o", "my soc"], "makefiles cannot work in"),
    ],
)
def test_the_command_refuses(capfd, words, message):
    assert main(["litex", *words]) == 2
    (line,) = capfd.readouterr().err.splitlines()
    assert message in line


@pytest.mark.parametrize(
    ("ram_bytes", "options", "message"),
    [
        (0, {}, "call add_gpu after add_sdram"),
        (1 << 12, {}, "at least 65,536 bytes"),
        (1 << 20, {"host_bytes": 1000}, "multiple of 65,536"),
        (1 << 20, {"host_bytes": 2 << 20}, "the RAM's 1,048,576 bytes"),
        (1 << 20, {"mailbox": 0x4000_0000}, "has main_ram at 0x40000000"),
        (1 << 20, {"mailbox": 0xF000_2000}, "has csr at 0xf0002000"),
        (1 << 20, {"mailbox": 0x2000_0000}, "has its I/O from 0x80000000"),
        (1 << 20, {"mailbox": 0xA800_0004}, "a multiple of 0x2000"),
        (1 << 20, {"name": "uart"}, "already has a 'uart'"),
        (1 << 20, {"config": "tiny"}, "must be a Config"),
    ],
)
def test_add_gpu_refuses(ram_bytes, options, message):
    from litex.tools.litex_sim import SimSoC

    from vortex_hdl.litex import add_gpu

    soc = SimSoC(uart_name="sim", integrated_rom_size=0x20000, integrated_main_ram_size=ram_bytes)
    with pytest.raises(InputError, match=message):
        add_gpu(soc, **{"config": TINY} | options)


@pytest.mark.parametrize(
    ("system", "network", "message"),
    [(49, 130, "sys_clk reaches 49.00 MHz of 50.*lower --clock"), (60, 120, "eth_clocks_rx reaches.*--uart")],
)
def test_any_clock_that_misses_timing_is_named(system, network, message):
    from vortex_hdl.fpga.flow import DoesNotFit
    from vortex_hdl.fpga.routed import Routed
    from vortex_hdl.litex.building import check_timing

    clocks = {"$glbnet$sys_clk": (system, 50), "$glbnet$eth_clocks_rx$TRELLIS_IO_IN": (network, 125)}
    with pytest.raises(DoesNotFit, match=f"(?s){message}"):
        check_timing(Routed(0, False, [], Path(), "stock", clocks=clocks), seed=1)
