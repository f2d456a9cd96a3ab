"""The generated Verilog, in a four-state simulator and against the manual."""

import re
import struct
from pathlib import Path

import numpy as np
import pytest
from amaranth import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from tests.rtl.lanes.arithmetic.test_undefined_inputs import ICARUS
from tests.support import MULTICORE, ROOT, TINY
from vortex_hdl import ToolError
from vortex_hdl.backends.simulator.verilog import verilog_file
from vortex_hdl.cli import main
from vortex_hdl.config import Sizes
from vortex_hdl.isa.control import Cause, Register, Status
from vortex_hdl.rtl import verilog as writer
from vortex_hdl.runtime.loaders import load_program
from vortex_hdl.tools.toolsets import VERILATOR

HERE = Path(__file__).parent / "icarus"
KERNEL = HERE / "kernel.c"
MANUAL = ROOT / "docs" / "ports.md"


def collatz_steps(value):
    return 0 if value == 1 else 1 + collatz_steps(3 * value + 1 if value & 1 else value // 2)


def assert_portable_rams(verilog):
    """Each array is written whole, in one block."""
    modules = [module for module in verilog.split("endmodule") if "no_rw_check" in module]
    assert len(modules) > 20
    for module in modules:
        arrays = re.findall(r"^  reg (?:\[\d+:0\] )?(\w+) \[\d+:0\];", module, re.M)
        whole_writes = r"^  always @\(posedge \w+\) begin\n(?:    if .*\n)? +(\w+)\[.*\] <= .*;\n  end$"
        assert arrays == re.findall(whole_writes, module, re.M) and not re.search(r"\]\[[\d:]+\] <=", module)


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    path = tmp_path_factory.mktemp("generated") / "gpu.v"
    assert main(["generate", "--preset=tiny", "--name=small_gpu", f"-o{path}"]) == 0
    return path


def test_generate_gives_portable_rams_no_initial_values_and_only_modules_of_its_name(generated):
    verilog = generated.read_text()
    assert_portable_rams(verilog)
    assert set(re.findall(r"^ *(?:initial|reg .*=).*", verilog, re.M)) == {"  initial wake = 0;"}
    assert set(re.findall(r"^module \\?(.{9})", verilog, re.M)) == {"small_gpu"}


@pytest.mark.parametrize("rewrite", [writer._without_contents, writer._with_every_block_started])
def test_a_rewrite_that_no_longer_matches_is_an_error(rewrite):
    with pytest.raises(ToolError, match="not known here"):
        rewrite("always @* begin\n    if (another_way) begin end\n")


class PartlyConstant(wiring.Component):
    a: In(1)
    y: Out(4)

    def elaborate(self, platform):
        m = Module()
        m.d.comb += self.y.eq(0b1000)
        with m.If(self.a):
            m.d.comb += self.y[0].eq(1)
        return m


def test_a_constant_part_of_a_signal_as_a_policy_may_have_is_driven(tmp_path):
    (tmp_path / "part.v").write_text(writer.to_verilog(PartlyConstant(), "part"))
    VERILATOR.run("verilator", ["--lint-only", "-Wall", tmp_path / "part.v"])


def test_a_kernel_runs_under_icarus_with_no_x_reaching_a_result(tmp_path, generated):
    with (tmp_path / "memory.hex").open("w") as file:
        for segment in load_program(KERNEL).segments:
            assert segment.address >= 0x8000_0000 and segment.end <= 0x8000_2000
            print(f"@{0x10000 + segment.address % 0x10000:x}", file=file)
            print(segment.data.ljust(segment.size, b"\0").hex("\n"), file=file)
    # SystemVerilog is the harder case: there a declaration's initial value wakes no block.
    ICARUS.run("iverilog", ["-g2012", "-o", "bench", HERE / "bench.v", generated], cwd=tmp_path)
    output = ICARUS.run("vvp", ["-n", "bench"], cwd=tmp_path).stdout
    assert "failed" not in output

    registers = {int(offset): value for offset, value in re.findall(r"register (\d+) (\w+)", output)}
    assert [register.name for register in Register if "x" in registers[register].lower()] == []
    outcome = [int(registers[name], 16) for name in (Register.STATUS, Register.EXIT_CODE, Register.CAUSE)]
    assert outcome[:2] == [Status.EXIT_WRITTEN, 42] and outcome[2] in (Cause.NONE, Cause.ECALL)
    assert bytes(sorted(bytes.fromhex("".join(re.findall(r"console (\w+)", output))))) == b"abcdefgh"

    dump = re.sub(r"//.*", "", (tmp_path / "results.hex").read_text()).split()
    steps = [collatz_steps(item + 1) for item in range(8)]
    quotients = [1000003 * (item + 1) // (item + 7) for item in range(8)]
    roots = np.sqrt(np.arange(8, dtype=np.float32) * np.float32(1.5) + np.float32(2)) / np.float32(3)
    assert " ".join(dump[:100]) == struct.pack("<16I8fI", *steps, *quotients, *roots, sum(steps)).hex(" ")


def test_two_gpus_pass_the_whole_lint_before_and_after_a_file_with_a_timescale(generated, tmp_path):
    (timed := tmp_path / "timed.v").write_text("`timescale 1ns / 1ps\nmodule timed;\nendmodule\n")
    files = verilog_file(MULTICORE), timed, generated
    VERILATOR.run("verilator", ["--lint-only", "-Wall", "-Wno-MULTITOP", *files])
    assert not re.search("lint_off (LATCH|MULTIDRIVEN|UNDRIVEN)", generated.read_text())


def test_the_manual_lists_every_port_with_its_direction_and_width():
    top = re.search(r"^module vortex\(.*?^endmodule", verilog_file(TINY).read_text(), re.M | re.S)[0]
    ports = {
        name: (direction, int(high or 0) + 1)
        for direction, high, name in re.findall(r"^  (in|out)put (?:\[(\d+):0\] )?(\w+);", top, re.M)
        if not name.startswith(("probes_", "memory_probe_", "keeper_"))
    }
    symbols, listed = {"B": Sizes(TINY).bus_bytes, "8B": 8 * Sizes(TINY).bus_bytes}, {}
    for names, direction, widths in re.findall(
        r"^\| (`.*?`) \| (in|out) \| (.*?) \|", MANUAL.read_text(), re.M
    ):
        widths = [symbols.get(width) or int(width) for width in widths.split(", ")]
        for index, name in enumerate(re.findall(r"\w+", names)):
            listed[name] = direction, widths[index % len(widths)]
    assert listed == ports


def test_the_manual_lists_every_register_at_its_offset():
    rows = re.findall(r"^\| (0x\w+) \| `(\w+)` \|", MANUAL.read_text(), re.M)
    assert [(name, int(offset, 16)) for offset, name in rows] == [
        (item.name, item.value) for item in Register
    ]
