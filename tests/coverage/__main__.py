"""Runs one shape's directed and random programs on a simulator that counts lines, and lists those missed."""

import os
import re
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

import pytest

from tests.support import ROOT, VORTEX
from vortex_hdl.backends import verilator as native
from vortex_hdl.backends.simulator import verilate as verilator
from vortex_hdl.backends.simulator.build import native_recipe
from vortex_hdl.backends.simulator.verilog import verilog_file

#: The shape that the directed programs are written for. Tests of other shapes are skipped.
CONFIG = VORTEX
TESTS = ["tests/programs/assembly", "tests/random/test_programs.py", "-k", "rtl or agree_with_the_model"]

_POINT = re.compile(r"^C '(.*)' (\d+)$", re.MULTILINE)


@cache
def counting_simulator():
    recipe = replace(native_recipe(), sources=[Path(__file__).with_name("design.cpp")])
    with patch.object(verilator, "_VERILATOR_FLAGS", (*verilator._VERILATOR_FLAGS, "--coverage-line")):
        return verilator.build_simulator(
            recipe, verilog_file(CONFIG).read_text(), "a GPU that counts its lines"
        )


def simulator_for(config, *, waves=False):
    if config != CONFIG or waves:
        pytest.skip("another shape")
    return counting_simulator()


def read_counts(directory):
    """Hits by (module, line, kind of point), summed over runs and over a module's instances."""
    totals, counts = Counter(), Counter()
    for path in directory.glob("*.dat"):
        for key, hits in _POINT.findall(path.read_text()):
            totals[key] += int(hits)
    for key, hits in totals.items():
        fields = dict(field.split("\x02") for field in key.split("\x01")[1:])
        counts[fields["page"].partition("/")[2], int(fields["l"]), fields["o"]] += hits
    return counts


def main():
    os.chdir(ROOT)
    verilog = verilog_file(CONFIG)
    lines = verilog.read_text().splitlines()
    with tempfile.TemporaryDirectory() as directory, patch.object(native, "native_simulator", simulator_for):
        os.environ["VORTEX_HDL_COVERAGE"] = directory
        status = pytest.main(["-q", *TESTS])
        counts = read_counts(Path(directory))
    if not counts:
        sys.exit("No run left any counts")

    # Yosys begins each combinational block with a test of `wake`, which is never true and does nothing.
    points = sorted(point for point in counts if "(wake)" not in lines[point[1] - 1])
    missed = [point for point in points if not counts[point]]
    for module, line, kind in missed:
        print(
            f"{module.replace('__02e', '.')}, line {line}, {kind}:",
            *" ".join(lines[line - 1 : line + 1]).split(),
        )
    covered = len(points) - len(missed)
    print(f"{covered} of {len(points)} points ({covered / len(points):.1%}) in {verilog}")
    sys.exit(status)


if __name__ == "__main__":
    main()
