"""AXI4 and Wishbone under cocotb, against bus models by other people. The benches are in `benches/`."""

import os
import struct
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from amaranth import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from tests.support import ROOT, TINY
from vortex_hdl import Device, Gpu
from vortex_hdl.backends.cocotb import _environment
from vortex_hdl.backends.simulator.build import cocotb_recipe
from vortex_hdl.backends.simulator.verilate import build_simulator
from vortex_hdl.cli import main
from vortex_hdl.compiler.cc import compile_program
from vortex_hdl.rtl.bus.axi_master import AxiMaster
from vortex_hdl.rtl.bus.export import BUSES, on_bus
from vortex_hdl.rtl.bus.wishbone import WishboneMaster
from vortex_hdl.rtl.lib.replicated import ports_of
from vortex_hdl.rtl.verilog import to_verilog

BENCHES = Path(__file__).with_name("benches")


def run_bench(bench, verilog, directory, **settings):
    """Returns how many of the bench's tests ran, all of which must pass."""
    program = build_simulator(cocotb_recipe("vortex"), verilog, bench)
    environment = os.environ | _environment() | settings
    environment |= {
        "PYTHONPATH": os.pathsep.join([str(BENCHES), str(ROOT), environment["PYTHONPATH"]]),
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


class Socket(wiring.Component):
    """The GPU's ports, for logic outside to drive."""

    def elaborate(self, platform):
        return Module()


class BothBuses(wiring.Component):
    """One GPU that either wrapper can have, since a build of each would take twice as long."""

    def __init__(self):
        self._gpu = Gpu(TINY.replace(bus_bytes=4))
        self._sockets = [Socket(self._gpu.signature) for _ in BUSES]
        self._wrappers = [on_bus(socket, bus) for socket, bus in zip(self._sockets, BUSES, strict=True)]
        members = {name: port for top in self._wrappers for name, port in top.signature.members.items()}
        super().__init__(members | {"choice": In(1)})

    def elaborate(self, platform):
        m = Module()
        m.submodules.gpu = self._gpu
        m.submodules.axi4, m.submodules.wishbone = self._wrappers
        ours = {name: value for name, _, value in ports_of(self)}
        for index, (socket, wrapper) in enumerate(zip(self._sockets, self._wrappers, strict=True)):
            pairs = zip(ports_of(socket), ports_of(self._gpu), strict=True)
            with m.If(self.choice == index):
                m.d.comb += [
                    gpu.eq(port) if flow == In else port.eq(gpu) for (_, flow, port), (*_, gpu) in pairs
                ]
                for name, flow, port in ports_of(wrapper):
                    m.d.comb += port.eq(ours[name]) if flow == In else ours[name].eq(port)
        return m


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    """The bench's settings: the program, and how many instructions the model takes over it."""
    path = tmp_path_factory.mktemp("kernel") / "kernel.elf"
    path.write_bytes(compile_program([BENCHES / "kernel.c"]))
    with Device(TINY, backend="model") as model:
        model.load(path)
        model.write(0x1_0000, struct.pack("<3I", 11, 0x1_1000, 0x1_2000))
        result = model.run(argument=0x1_0000)
    return {"KERNEL": str(path), "INSTRUCTIONS": f"{result.warp_instructions} {result.thread_instructions}"}


@pytest.fixture(scope="module")
def both_buses():
    return to_verilog(BothBuses(), "vortex")


@pytest.mark.parametrize("bus", BUSES)
def test_a_kernel_runs_through_each_bus(tmp_path, kernel, both_buses, bus):
    assert run_bench("kernel_bench", both_buses, tmp_path, BUS=bus, **kernel) == 3


def test_the_c_library_launches_kernels_through_a_bus(tmp_path, both_buses):
    assert run_bench("library_bench", both_buses, tmp_path) == 1


@pytest.mark.soak
@pytest.mark.parametrize(("bus", "width"), [("axi4", 64), ("axi4", 128), ("wishbone", 32), ("wishbone", 64)])
def test_a_kernel_runs_through_the_generated_block(tmp_path, kernel, bus, width):
    verilog = tmp_path / "gpu.v"
    assert main(["generate", "--preset=tiny", f"--bus={bus}", f"--data-width={width}", f"-o{verilog}"]) == 0
    assert run_bench("kernel_bench", verilog.read_text(), tmp_path, BUS=bus, **kernel) == 3
