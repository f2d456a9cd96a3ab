"""A user's Amaranth design that holds two different GPUs, through Amaranth's own export."""

import re
import subprocess
from pathlib import Path

import pytest
from amaranth import Cat, Module, Mux, Signal
from amaranth.back import verilog
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import Out

from tests.rtl.lanes.arithmetic.test_undefined_inputs import ICARUS
from tests.rtl.test_verilog import KERNEL, assert_portable_rams, collatz_steps
from tests.support import TINY
from vortex_hdl import Gpu
from vortex_hdl.backends.simulator.verilate import Recipe, build_simulator
from vortex_hdl.isa.control import Command, Register
from vortex_hdl.runtime.loaders import load_program
from vortex_hdl.tools.toolsets import YOSYS

HERE = Path(__file__).with_name("embedded")
SMALLEST = TINY.replace(warps=1, threads=1, bus_bytes=4, prefetch_distance=0)
CONFIGS = SMALLEST, SMALLEST.replace(threads=2, line_bytes=32, dcache_ways=1, fpu_lanes=1, divider_lanes=1)
TOTAL_ADDRESS = 0x8000_2060
EXPECTED = ["1", f"{42:08x}" * 2, f"{sum(map(collatz_steps, range(1, 9))):08x}" * 2]


class Computer(wiring.Component):
    """A GPU that runs the kernel once, from 16 KiB for each half of the address space."""

    done: Out(1)
    exit_code: Out(32)
    total: Out(32)

    def __init__(self, config):
        self._config = config
        super().__init__()

    def elaborate(self, platform):
        m = Module()
        m.submodules.gpu = gpu = Gpu(self._config)
        image = bytearray(1 << 14)
        for segment in load_program(KERNEL).segments:
            start = segment.address - 0x8000_0000
            image[start : start + len(segment.data)] = segment.data
        words = [0] * 4096 + list(memoryview(image).cast("I"))
        m.submodules.ram = ram = Memory(shape=32, depth=len(words), init=words)
        read, write = ram.read_port(), ram.write_port(granularity=8)
        request, response = gpu.memory.request, gpu.memory.response
        place = Cat(request.address[2:14], request.address[31])
        storing = request.valid & request.ready & request.write
        m.d.comb += [request.ready.eq(~response.valid | response.ready), response.data.eq(read.data)]
        m.d.comb += [read.addr.eq(place), read.en.eq(request.ready)]
        m.d.comb += [
            write.addr.eq(place),
            write.data.eq(request.data),
            write.en.eq(Mux(storing, request.mask, 0)),
        ]
        with m.If(request.ready):
            m.d.sync += response.valid.eq(request.valid & ~request.write)
        with m.If(storing & (request.address == TOTAL_ADDRESS)):
            m.d.sync += self.total.eq(request.data)

        started, was_busy = Signal(), Signal()
        m.d.sync += [started.eq(1), was_busy.eq(was_busy | gpu.busy), self.done.eq(was_busy & ~gpu.busy)]
        m.d.comb += [
            gpu.control.address.eq(Mux(started, Register.EXIT_CODE, Register.COMMAND)),
            gpu.control.write.eq(~started),
            gpu.control.write_data.eq(Command.START),
            gpu.console.ready.eq(1),
            self.exit_code.eq(gpu.control.read_data),
        ]
        return m


class User(wiring.Component):
    done: Out(1)
    exit_codes: Out(64)
    totals: Out(64)

    def elaborate(self, platform):
        m = Module()
        m.submodules.left, m.submodules.right = computers = [Computer(config) for config in CONFIGS]
        m.d.comb += [
            self.done.eq(Cat(computer.done for computer in computers).all()),
            self.exit_codes.eq(Cat(computer.exit_code for computer in computers)),
            self.totals.eq(Cat(computer.total for computer in computers)),
        ]
        return m


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    path = tmp_path_factory.mktemp("embedded") / "user.v"
    path.write_text(verilog.convert(User(), name="user", emit_src=False))
    return path


def test_no_name_or_block_troubles_other_tools(exported):
    text = exported.read_text()
    assert not re.findall(r"\\\S+\[\S+", text), "use `Items` in place of an `ArrayLayout`"
    constants = re.findall(r"^  always @\*\n +([^=\n]+ = \d+'[hdb]\w+);$", text, re.M)
    assert not constants, "a block that reads nothing never runs, and leaves these undefined"


def test_the_rams_have_the_form_that_generate_gives(exported):
    gpus = re.findall(r"^module \\user\.\w+\.gpu\b.*?^endmodule", exported.read_text(), re.M | re.S)
    assert_portable_rams("\n".join(gpus))


def test_both_gpus_run_under_icarus(exported, tmp_path):
    ICARUS.run("iverilog", ["-o", "bench", HERE / "bench.v", exported], cwd=tmp_path)
    assert ICARUS.run("vvp", ["-n", "bench"], cwd=tmp_path).stdout.split() == EXPECTED


def test_both_gpus_run_under_verilator(exported):
    recipe = Recipe(top="user", prefix="Vuser", sources=[HERE / "bench.cpp"])
    program = build_simulator(recipe, exported.read_text(), "two GPUs")
    assert subprocess.run([program], capture_output=True, text=True, check=True).stdout.split() == EXPECTED


def test_yosys_finds_no_latch_loop_or_second_driver_and_keeps_the_rams(exported, tmp_path):
    # Yosys would spend most of its time on reading the program.
    (tmp_path / "user.v").write_text(re.sub(r"^ +ram\[\d+\] = .*\n", "", exported.read_text(), flags=re.M))
    script = "read_verilog user.v; hierarchy -check -top user; proc; check -assert; "
    script += "select -assert-none t:$dlatch; select -assert-min 80 m:* a:no_rw_check %i"
    YOSYS.run("yosys", ["-q", "-p", script], cwd=tmp_path)
