"""What tests of several areas share."""

from pathlib import Path

import pytest

from vortex_hdl import Config

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"

# Each shape costs a Verilator build, so tests of programs keep to these.
TINY = Config.preset("tiny")
VORTEX = Config.preset("vortex")
DEFAULT = Config.preset("default")
WIDE = Config(warps=2, threads=16)
MULTICORE = TINY.replace(cores=4)
SHARING = TINY.replace(warps=4, threads=8, fpu_lanes=2, divider_lanes=4)
MATRIX = DEFAULT.replace(matrix_unit=True)


def shared_program(name):
    """The path of one of other people's programs. Skips the test where those are absent."""
    path = SHARED / "programs" / name
    if not path.exists():
        pytest.skip(f"{name} is not beside this checkout")
    return path
