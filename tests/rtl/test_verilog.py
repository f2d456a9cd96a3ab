"""The generated Verilog, in a four-state simulator and against the manual."""

import re
import struct
from pathlib import Path

import numpy as np

from tests.rtl.lanes.arithmetic.test_undefined_inputs import ICARUS
from tests.support import MULTICORE, ROOT, TINY
from vortex_hdl.backends.simulator.verilog import verilog_file
from vortex_hdl.config import Sizes
from vortex_hdl.isa.control import Cause, Register, Status
from vortex_hdl.runtime.loaders import load_program
from vortex_hdl.tools.toolsets import VERILATOR

HERE = Path(__file__).parent / "icarus"
MANUAL = ROOT / "docs" / "ports.md"


def collatz_steps(value):
    return 0 if value == 1 else 1 + collatz_steps(3 * value + 1 if value & 1 else value // 2)


def test_a_kernel_runs_under_icarus_with_no_x_reaching_a_result(tmp_path):
    with (tmp_path / "memory.hex").open("w") as file:
        for segment in load_program(HERE / "kernel.c").segments:
            assert segment.address >= 0x8000_0000 and segment.end <= 0x8000_2000
            print(f"@{0x10000 + segment.address % 0x10000:x}", file=file)
            print(segment.data.ljust(segment.size, b"\0").hex("\n"), file=file)
    # SystemVerilog is the harder case: there a declaration's initial value wakes no block.
    ICARUS.run("iverilog", ["-g2012", "-o", "bench", HERE / "bench.v", verilog_file(TINY)], cwd=tmp_path)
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


def test_the_verilog_of_several_cores_passes_lint():
    VERILATOR.run("verilator", ["--lint-only", "--top-module", "vortex", verilog_file(MULTICORE)])


def test_the_manual_lists_every_port_with_its_direction_and_width():
    top = re.search(r"^module vortex\(.*?^endmodule", verilog_file(TINY).read_text(), re.M | re.S)[0]
    ports = {
        name: (direction, int(high or 0) + 1)
        for direction, high, name in re.findall(r"^  (in|out)put (?:\[(\d+):0\] )?(\w+);", top, re.M)
        if not name.startswith("probes_")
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
