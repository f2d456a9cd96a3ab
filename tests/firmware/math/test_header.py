"""<math.h> as C and C++ kernels see it. The OpenCL tests measure the accuracy of the same functions."""

import math
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.firmware.running import run
from tests.support import ROOT, TINY
from vortex_hdl import Device
from vortex_hdl.compiler.cc.clang import FIRMWARE
from vortex_hdl.compiler.cc.libraries import math_library
from vortex_hdl.tools.toolsets import LLVM

X, Y, HUGE = 2.5, -0.75, float(np.float32(1e30))
EXPECTED = [
    math.exp(X), math.log(X), math.sin(HUGE), math.atan2(Y, X), math.gamma(Y), math.fmod(HUGE, X),
    math.sqrt(X), 2, 2, 3, Y * 2**40, -1, X * 8,
    math.sin(Y) - math.cos(Y), -1, -1, math.sin(X), X**3, 0, 5, 1,
]  # fmt: skip


@pytest.mark.parametrize("suffix", [".c", ".cpp"])
def test_kernels_call_the_library_on_the_rtl(tmp_path, capsys, suffix):
    source = tmp_path / f"functions{suffix}"
    source.write_text(Path(__file__).with_name("functions.c").read_text())
    with Device(TINY) as device:
        device.load(source)
        lines = device.run().console.splitlines()
    assert "warning" not in capsys.readouterr().err
    for line, expected in zip(lines, EXPECTED, strict=True):
        assert float.fromhex(line.rpartition("= ")[2]) == pytest.approx(expected, rel=2**-21), line


@pytest.mark.parametrize(("suffix", "api"), [(".c", "2.x"), (".cpp", "2.x"), (".c", "2020")])
def test_what_the_standard_computes_in_double_is_computed_in_double(tmp_path, capsys, suffix, api):
    source = tmp_path / f"doubles{suffix}"
    source.write_text(Path(__file__).with_name("doubles.c").read_text())
    result = run(source, TINY, api=api)
    assert "warning" not in capsys.readouterr().err
    expected = [
        123456789,
        129140163,
        129140163,
        math.sqrt(2),
        math.exp(0.5 * X),
        16777217,
        2**53 - 1,
        15,
        0.1,
    ]
    assert [float.fromhex(line) for line in result.console.split()] == expected


def test_cpp_takes_from_math_h_what_other_libraries_bring_with_it():
    assert run(Path(__file__).with_name("standard_names.cpp"), TINY).exit_code == 0


def test_a_program_may_define_a_math_function_of_its_own(tmp_path):
    source = tmp_path / "own.c"
    source.write_text(
        "#include <math.h>\nvolatile double x = 2.5;\n"
        "double exp2(double x) { return 7; } static float rsqrt(float x) { return 30; }\n"
        "int main(void) { return exp2(x) + exp(x) + rsqrt(x); }\n"
    )
    assert run(source, TINY, optimization="0").exit_code == 7 + 12 + 30


def disassembly(*options):
    return LLVM.run("llvm-objdump", ["-dr", "--no-show-raw-insn", *options, math_library()]).stdout


def test_sqrtf_is_one_instruction():
    lines = disassembly("--disassemble-symbols=sqrtf").splitlines()
    assert [line.split()[1] for line in lines if line.startswith(" ")] == ["fsqrt.s", "ret"]


def test_no_float_function_uses_double_and_nothing_sets_the_rounding_mode():
    listing = disassembly()
    floats = "".join(part for part in listing.split("library.a(") if part.startswith("float-"))
    assert "fmadd.s" in floats
    assert re.findall(r"__\w*df\w*", floats) == []
    words = set(listing.replace(",", " ").split())
    assert words.isdisjoint({"fsrm", "fsrmi", "fscsr", "frm", "fcsr"})


@pytest.mark.soak
@pytest.mark.parametrize("kind", ["float", "double"])
def test_the_coefficients_are_what_their_script_derives(kind):
    """A float's last bits depend on the machine's linear algebra, so this compares those fits' errors."""

    def comparable(text):
        return [line for line in text.splitlines() if "sum" not in line]

    script = ROOT / "scripts" / f"{kind}_coefficients.py"
    derived = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True).stdout
    assert comparable(derived) == comparable((FIRMWARE / "math" / kind / "coefficients.h").read_text())
