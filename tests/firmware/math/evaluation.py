"""Evaluates C expressions with the GPU's software doubles: on the RTL, or on the host for large samples."""

import ctypes
import re
import struct
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tests.firmware.running import INPUT, OUTPUT, loaded, read_array, run_cleanly
from tests.support import DEFAULT
from vortex_hdl.compiler.cc.clang import FIRMWARE
from vortex_hdl.tools.toolsets import LLVM

SOURCE = Path(__file__).with_name("evaluate.c")
HOST_FLAGS = ["--no-default-config", "-O2", "-fPIC", "-ffreestanding", "-ffp-contract=off"]
LIBRARY_SOURCES = [
    *sorted((FIRMWARE / "math" / "double").glob("*.c")),
    *(FIRMWARE / "support" / name for name in ["double.c", "conversions.c"]),
]


class Job(NamedTuple):
    """An expression of `a`, `b` and `c`, each in the type of its array. It may assign `real` and `whole`."""

    expression: str
    operands: list[np.ndarray]
    result_type: type = np.float64


def _member(kind):
    return f"{np.dtype(kind).kind}{8 * np.dtype(kind).itemsize}"


def _macro(jobs):
    def typed(job):
        members = dict(zip("abc", (_member(x.dtype) for x in job.operands), strict=False))
        return re.sub(r"\b[abc]\b", lambda name: f"{name[0]}.{members[name[0]]}", job.expression)

    rows = (f"X({number}, {_member(job.result_type)}, ({typed(job)}))" for number, job in enumerate(jobs))
    return f"EACH_EXPRESSION(X)={' '.join(rows)}"


def _rows(jobs):
    """Whole warps take the same expression, but at the seams."""
    tables = [np.zeros((len(job.operands[0]), 5), np.uint64) for job in jobs]
    for number, (job, table) in enumerate(zip(jobs, tables, strict=True)):
        table[:, 0] = number
        for column, operand in enumerate(job.operands, start=1):
            table[:, column] = operand.view(f"u{operand.itemsize}")
    return np.concatenate(tables)


def _results(jobs, rows):
    parts = np.split(rows[:, 4], np.cumsum([len(job.operands[0]) for job in jobs])[:-1])
    return [
        part.astype(f"u{np.dtype(job.result_type).itemsize}").view(job.result_type)
        for job, part in zip(jobs, parts, strict=True)
    ]


def on_rtl(jobs):
    rows = _rows(jobs)
    with loaded(SOURCE, DEFAULT, defines=[_macro(jobs)]) as device:
        device.write(INPUT, struct.pack("<I", len(rows)))
        device.write(OUTPUT, rows.tobytes())
        run_cleanly(device)
        return _results(jobs, read_array(device, rows.size, np.uint64).reshape(rows.shape))


def on_host(jobs):
    rows = _rows(jobs)
    _host_library(_macro(jobs)).evaluate(rows.ctypes, 0, 1, len(rows))
    return _results(jobs, rows)


@cache
def _scratch():
    return tempfile.TemporaryDirectory()


@cache
def host_objects():
    """The library, compiled for this machine. Its functions have only their names with `__vx_` here."""
    directory = Path(_scratch().name)
    LLVM.run("clang", [*HOST_FLAGS, "-fvisibility=hidden", "-c", *LIBRARY_SOURCES], cwd=directory)
    return sorted(directory.glob("*.o"))


def link_for_host(arguments):
    with tempfile.TemporaryDirectory() as directory:
        output = Path(directory, "host.so")
        LLVM.run("clang", [*arguments, "-shared", "-nostdlib", "-fuse-ld=lld", "-o", output])
        return ctypes.CDLL(str(output))


@cache
def _host_library(macro):
    names = set(re.findall(r"\b([a-z]\w+)\(", macro))
    flags = [f"-D{macro}", *(f"-D{name}=__vx_{name}" for name in names), f"-I{FIRMWARE / 'math' / 'include'}"]
    return link_for_host([*HOST_FLAGS, *flags, SOURCE, *host_objects()])
