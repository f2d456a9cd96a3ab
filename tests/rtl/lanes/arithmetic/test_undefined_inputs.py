"""Under Icarus Verilog, which has an X: what an instruction does not use never reaches its result."""

from pathlib import Path

import numpy as np
import pytest

from vortex_hdl.isa.instructions import INSTRUCTIONS, DivideOp, FloatDivideOp, FpuOp, SquareRootOp
from vortex_hdl.rtl.lanes.fpu import FpuLane
from vortex_hdl.tools.toolsets import Toolset

from .bench import LANES, designs
from .operands import Operands
from .reference import expected, quotients

ICARUS = Toolset("icarus", "12.0", ("iverilog ==12.0",), ("iverilog", "vvp"))
UNDEFINED = "x" * 8


def simulate(directory, unit, lines, *defines):
    """The result, as 32 hexadecimal digits, and the flags of each line of input."""
    (directory / "unit.v").write_text(designs()[unit].replace(f"module {unit}_top(", "module unit("))
    (directory / "rows.hex").write_text("\n".join(lines))
    sources = [Path(__file__).with_name("undefined_bench.v"), "unit.v"]
    ICARUS.run("iverilog", [f"-DROWS={len(lines)}", *defines, "-o", "bench", *sources], cwd=directory)
    output = ICARUS.run("vvp", ["bench"], cwd=directory).stdout
    return [tuple(line.split()[1:]) for line in output.splitlines() if line.startswith("result")]


def word(row, name, used):
    return f"{row[name]:08x}" if used else UNDEFINED


def test_an_fpu_lane_ignores_unused_operands(tmp_path):
    lines, right = [], []
    for operation in FpuOp:
        instruction = next(row for row in INSTRUCTIONS if row.operation is operation)
        rows = Operands(0, 60).vectors(operation)
        for row in rows:
            a = UNDEFINED * 3 + word(row, "a", True)
            b = UNDEFINED * 2 + word(row, "c", instruction.has("f3")) + word(row, "b", instruction.has("f2"))
            lines.append(f"{operation.value:02x}{row['rounding']}1{a}{b}")
        right += [(f"{row['result']:032x}", f"{row['flags']:02x}") for row in expected(operation, rows)]
    assert simulate(tmp_path, "fpu", lines, f"-DLATENCY={FpuLane.LATENCY}") == right


@pytest.mark.parametrize(
    ("unit", "operation"),
    [
        ("divider", DivideOp.REM),
        ("float_divider_warp", FloatDivideOp.DIV),
        ("square_root_warp", SquareRootOp.SQRT),
    ],
)
def test_an_iterative_unit_ignores_inactive_lanes(tmp_path, unit, operation):
    operands = Operands(0, 60 * LANES)
    rows = operands.vectors(operation)
    rows["rounding"] = rows["rounding"][::LANES].repeat(LANES)
    rows["active"] = operands.between(0, 1)
    rows = quotients(rows) if unit == "divider" else expected(operation, rows)
    warps = rows.reshape(-1, LANES)[:, ::-1]

    lines = []
    for warp in warps:
        mask = int("".join(map(str, warp["active"])), 2)
        a = "".join(word(row, "a", row["active"]) for row in warp)
        b = "".join(word(row, "b", row["active"] and operation is not SquareRootOp.SQRT) for row in warp)
        lines.append(f"{operation.value:02x}{warp['rounding'][0]}{mask:x}{a}{b}")

    for warp, (results, flags) in zip(warps, simulate(tmp_path, unit, lines), strict=True):
        active = np.flatnonzero(warp["active"])
        assert [results[8 * lane :][:8] for lane in active] == [
            f"{warp['result'][lane]:08x}" for lane in active
        ]
        assert flags == f"{np.bitwise_or.reduce(warp['flags'][active]):02x}"
