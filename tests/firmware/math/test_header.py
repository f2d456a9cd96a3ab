"""<math.h> as C and C++ kernels see it. The OpenCL tests measure the accuracy of the same functions."""

import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.support import ROOT, TINY
from vortex_hdl import Device
from vortex_hdl.compiler.builtins import MATH_SOURCES
from vortex_hdl.compiler.cc import compile_program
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


@pytest.mark.parametrize("suffix", [".c", ".cpp"])
def test_what_the_standard_computes_in_double_draws_a_warning(tmp_path, capsys, suffix):
    calls = ["exp(0.5 * x)", "sqrt(n)", "fmax(x, 0.0)", "fmin(1.0, x)", "pow(2, n)", "hypot(2.0, n)"]
    source = tmp_path / f"wide{suffix}"
    source.write_text(
        f"#include <math.h>\nfloat x; int n; int main(void) {{ return {' + '.join(calls)}; }}\n"
    )
    compile_program([source])
    warnings = capsys.readouterr().err
    for call in calls:
        assert f"{call.partition('(')[0]} is computed in float" in warnings


def disassembly(*options):
    return LLVM.run("llvm-objdump", ["-dr", "--no-show-raw-insn", *options, math_library()]).stdout


def test_sqrtf_is_one_instruction():
    lines = disassembly("--disassemble-symbols=sqrtf").splitlines()
    assert [line.split()[1] for line in lines if line.startswith(" ")] == ["fsqrt.s", "ret"]


def test_nothing_uses_double_or_sets_the_rounding_mode():
    words = set(disassembly().replace(",", " ").split())
    assert "fmadd.s" in words
    assert {word for word in words if word.startswith("__") and "df" in word} == set()
    assert words.isdisjoint({"fsrm", "fsrmi", "fscsr", "frm", "fcsr"})


@pytest.mark.soak
def test_the_coefficients_are_what_their_script_derives():
    """Their last bits depend on the machine's linear algebra, so this compares the errors of the fits."""

    def without_coefficients(text):
        return [line for line in text.splitlines() if "sum" not in line]

    script = ROOT / "scripts" / "derive_coefficients.py"
    derived = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True).stdout
    assert without_coefficients(derived) == without_coefficients(
        (MATH_SOURCES / "coefficients.h").read_text()
    )
