"""The ECPIX-5's DDR3 and Ethernet, through place-and-route."""

import json

import pytest

from tests.fpga.test_routing import settings_in
from vortex_hdl.cli import main
from vortex_hdl.fpga import bitstream, nextpnr
from vortex_hdl.fpga.placement import place
from vortex_hdl.fpga.routing import finish, route
from vortex_hdl.fpga.synthesis import synthesize

pytestmark = pytest.mark.fpga


@pytest.fixture(autouse=True)
def litex():
    pytest.importorskip("litex_boards")


def test_four_lanes_with_ddr3_and_ethernet_meet_timing(tmp_path):
    assert main(["litex", "ecpix-5", "-o", str(tmp_path)]) == 0
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["config"]["threads"] == 4 and report["read_back"]
    assert {50, 125} <= {clock["clock_mhz"] for clock in report["clocks"].values()}
    assert all(clock["fmax_mhz"] >= clock["clock_mhz"] for clock in report["clocks"].values())


def test_the_phys_have_every_setting_that_nextpnr_alone_gives_them(tmp_path):
    """With no CPU and no GPU, and Ethernet that echoes."""
    from vortex_hdl.litex.generation import generate, sources_of
    from vortex_hdl.litex.targets import TARGETS

    target = TARGETS["ecpix-5"]
    soc = target.base(
        sys_clk_freq=50_000_000, cpu_type=None, uart_name="uartbone", l2_size=0, integrated_sram_size=0
    )
    soc.ethphy = phy = target.phy(soc.platform.request("eth_clocks"), soc.platform.request("eth"))
    soc.comb += phy.source.connect(phy.sink)
    generate(soc, tmp_path)
    top = soc.get_build_name()
    netlist = synthesize(sources_of(soc, tmp_path), top, target.family, for_routing=True)
    design = bitstream.Design(netlist.path, (tmp_path / f"gateware/{top}.lpf").read_text(), target.ecp5, 50)

    options = [*design.options(), "--no-tmdriv", "--textcfg", "alone.config"]
    alone = nextpnr.run("Routing", "nextpnr-ecp5", options, design.inputs(), None)
    expected = settings_in(alone / "alone.config")
    assert all(any(word in line for _, line in expected) for word in ("DQS.MODE", "MIDDRX", "IDDRX1"))
    placed = place(design)
    route(placed)
    assert settings_in(finish(placed).configuration) ^ expected == set()
