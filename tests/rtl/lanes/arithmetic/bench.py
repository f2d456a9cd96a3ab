"""Builds the arithmetic units with Verilator, and runs tables of vectors through them."""

import subprocess
from functools import cache
from pathlib import Path

import numpy as np

from vortex_hdl import Config
from vortex_hdl.rtl.lanes.divider import Divider
from vortex_hdl.rtl.lanes.fpu import FloatDivider, FpuLane, SquareRoot
from vortex_hdl.rtl.lanes.multiplier import MultiplierLane
from vortex_hdl.rtl.verilog import to_verilog
from vortex_hdl.tools.cache import cached, digest
from vortex_hdl.tools.toolsets import VERILATOR

LANES = 4
VECTOR = np.dtype(
    [(name, np.uint32) for name in "operation rounding a b c active result flags cycle".split()]
)

_SOURCES = [
    Path(__file__).with_name(name) for name in ("bench.cpp", "softfloat.cpp", "softfloat.mk", "vector.h")
]
_FAILURES = {1: "hung", 2: "changed a waiting result", 3: "gave a wrong destination", 4: "misreported `busy`"}
_OPTIONS = ("--cc", "-O3", "--x-initial", "unique", "--x-assign", "unique", "--output-split", "0")


def _units():
    """The models, by name. A digit ends the name of one that finds fewer bits a cycle than the default."""
    # A warp's flags are ORed, so each vector's own flags are checked on a single lane.
    single, warp = Config(warps=4, threads=1), Config(warps=4, threads=LANES)
    one_bit, three_bits = ({"divider_bits_per_cycle": bits} for bits in (1, 3))
    return {
        "multiplier": MultiplierLane(),
        "divider": Divider(warp),
        "divider_3": Divider(warp.replace(**three_bits)),
        "plain_divider_1": Divider(warp.replace(divider_early_exit=False, **one_bit)),
        "float_divider": FloatDivider(single),
        "float_divider_1": FloatDivider(single.replace(**one_bit)),
        "float_divider_3": FloatDivider(single.replace(**three_bits)),
        "float_divider_warp": FloatDivider(warp),
        "square_root": SquareRoot(single),
        "square_root_1": SquareRoot(single.replace(**one_bit)),
        "square_root_3": SquareRoot(single.replace(**three_bits)),
        "square_root_warp": SquareRoot(warp),
        "fpu": FpuLane(),
    }


@cache
def designs():
    return {name: to_verilog(unit, f"{name}_top") for name, unit in _units().items()}


@cache
def built():
    """The directory that holds `bench` and `softfloat.so`."""

    def build(directory):
        def verilate(name, *more):
            (directory / f"{name}.v").write_text(designs()[name])
            arguments = [
                *_OPTIONS,
                "--Mdir",
                ".",
                "--prefix",
                f"V{name}",
                "--top",
                f"{name}_top",
                f"{name}.v",
            ]
            VERILATOR.run("verilator", [*arguments, *more], cwd=directory)

        # All the models go into one translation unit, which reads Verilator's headers only once.
        *others, last = designs()
        for name in others:
            verilate(name)
        sources = [*sorted(path.name for path in directory.glob("V*.cpp")), "bench.cpp"]
        for source in _SOURCES:
            (directory / source.name).write_bytes(source.read_bytes())
        lines = [f'#undef VL_PCH_INCLUDED\n#include "{name}"\n' for name in sources]
        (directory / "all.cpp").write_text("".join(lines))
        verilate(last, "--exe", "all.cpp", "-o", "bench")
        targets = ["bench", "softfloat.so", "OPT_FAST=-O1", "OPT_GLOBAL=-O0"]
        VERILATOR.run("make", ["-f", "softfloat.mk", *targets], cwd=directory)

    sources = [source.read_bytes() for source in _SOURCES]
    key = digest(*designs().values(), *sources, *_OPTIONS, VERILATOR.found_version())
    return cached("arithmetic-bench", key, build, watch=["bench", "softfloat.so"])


def table(operation, a, b=0, c=0, *, rounding=0, active=1):
    """Vectors from columns. `operation` is a member of an enumeration, or a column of their values."""
    columns = {"operation": getattr(operation, "value", operation), "rounding": rounding, "active": active}
    columns |= {"a": a, "b": b, "c": c}
    rows = np.zeros(np.broadcast(*columns.values()).size, VECTOR)
    for name, column in columns.items():
        rows[name] = column
    return rows


def run(unit, rows, *, stalls=0):
    """A copy of `rows` with the unit's outputs. `stalls` is the percentage of idle and refused cycles."""
    setting = {"fpu": FpuLane.LATENCY, "multiplier": 1}.get(unit, stalls)
    command = [built() / "bench", unit, str(len(rows)), str(setting)]
    done = subprocess.run(command, input=rows.tobytes(), stdout=subprocess.PIPE)
    assert not done.returncode, f"The {unit} {_FAILURES.get(done.returncode, 'bench failed')}"
    return np.frombuffer(done.stdout, VECTOR)


def assert_same(found, expected):
    wrong = (found["result"] != expected["result"]) | (found["flags"] != expected["flags"])
    wrong = np.flatnonzero(wrong & (expected["active"] != 0))
    lines = [
        f"operation {row['operation']}, rounding {row['rounding']}, "
        f"{row['a']:08x} {row['b']:08x} {row['c']:08x}: "
        f"{row['result']:08x} flags {row['flags']:05b}, not {right['result']:08x} flags {right['flags']:05b}"
        for row, right in zip(found[wrong[:8]], expected[wrong[:8]], strict=True)
    ]
    assert not lines, f"{len(wrong)} of {len(found)} vectors are wrong:\n" + "\n".join(lines)


def intervals(rows, lanes=LANES):
    """The cycles between one result and the next."""
    return np.diff(rows["cycle"][::lanes].astype(int))
