"""AXI4 and Wishbone under cocotb, against bus models by other people. The benches are in `benches/`."""

import os
import struct
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from amaranth import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import Out

from tests.support import TINY
from vortex_hdl import Device
from vortex_hdl.cli import main
from vortex_hdl.rtl.soc.axi_master import AxiMaster
from vortex_hdl.rtl.soc.wishbone import WishboneMaster
from vortex_hdl.rtl.verilog import to_verilog
from vortex_hdl.runtime.cocotb_backend import _environment
from vortex_hdl.runtime.simulator.build import cocotb_recipe
from vortex_hdl.runtime.simulator.verilator import build_simulator
from vortex_hdl.toolchain.cc import compile_program

BENCHES = Path(__file__).with_name("benches")


def run_bench(bench, verilog, directory, **settings):
    """Returns how many of the bench's tests ran, all of which must pass."""
    program = build_simulator(cocotb_recipe("vortex"), verilog, bench)
    environment = os.environ | _environment() | settings
    environment |= {
        "PYTHONPATH": f"{BENCHES}{os.pathsep}{environment['PYTHONPATH']}",
        "COCOTB_TEST_MODULES": bench,
        "COCOTB_RESULTS_FILE": "results.xml",
    }
    done = subprocess.run(
        [program, "+verilator+rand+reset+2", "+verilator+seed+1"], cwd=directory, env=environment,
        capture_output=True, text=True, timeout=900,
    )  # fmt: skip
    log = (done.stdout + done.stderr)[-6000:]
    assert done.returncode == 0, log
    results = ElementTree.parse(directory / "results.xml")
    assert not results.findall(".//failure") + results.findall(".//error"), log
    return len(results.findall(".//testcase"))


class Masters(wiring.Component):
    """Both masters at their extremes of width, in one build."""

    def __init__(self):
        self._masters = {
            "axi32": AxiMaster(4), "axi512": AxiMaster(64),
            "wishbone32": WishboneMaster(4), "wishbone64": WishboneMaster(8),
        }  # fmt: skip
        super().__init__({name: Out(master.signature) for name, master in self._masters.items()})

    def elaborate(self, platform):
        m = Module()
        for name, master in self._masters.items():
            m.submodules[name] = master
            wiring.connect(m, master, wiring.flipped(getattr(self, name)))
        return m


def test_the_masters_keep_order_and_report_errors_under_random_stalls(tmp_path):
    assert run_bench("masters_bench", to_verilog(Masters(), "vortex"), tmp_path) == 4


@pytest.mark.parametrize(
    ("bus", "width"),
    [
        ("axi4", 64),
        ("wishbone", 32),
        pytest.param("axi4", 32, marks=pytest.mark.soak),
        pytest.param("wishbone", 64, marks=pytest.mark.soak),
    ],
)
def test_a_kernel_runs_through_the_generated_block(tmp_path, bus, width):
    kernel, verilog = tmp_path / "kernel.elf", tmp_path / "gpu.v"
    kernel.write_bytes(compile_program([BENCHES / "kernel.c"]))
    with Device(TINY, backend="model") as model:
        model.load(kernel)
        model.write(0x1_0000, struct.pack("<3I", 11, 0x1_1000, 0x1_2000))
        result = model.run(argument=0x1_0000)
    assert main(["generate", "--preset=tiny", f"--bus={bus}", f"--data-width={width}", f"-o{verilog}"]) == 0
    assert "VORTEX_REG_COMMAND" in verilog.with_suffix(".h").read_text()
    counts = f"{result.warp_instructions} {result.thread_instructions}"
    assert (
        run_bench("kernel_bench", verilog.read_text(), tmp_path, KERNEL=str(kernel), INSTRUCTIONS=counts) == 3
    )
