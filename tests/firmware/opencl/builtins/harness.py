"""Evaluates many OpenCL C expressions in one kernel, on the RTL or, for dense sweeps, on the host's CPU."""

import ctypes
import itertools
import platform
import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from tests.firmware.math.evaluation import host_objects
from vortex_hdl.compiler import builtins
from vortex_hdl.tools.toolsets import LLVM

TYPE_NAMES = {
    np.int8: "char", np.uint8: "uchar", np.int16: "short", np.uint16: "ushort", np.int32: "int",
    np.uint32: "uint", np.int64: "long", np.uint64: "ulong", np.float32: "float",
}  # fmt: skip
INTEGERS = [kind for kind in TYPE_NAMES if kind is not np.float32]
OPTIONAL_TYPE_NAMES = {np.float64: "double", np.float16: "half"}
VECTOR_WIDTHS = [2, 3, 4, 8, 16]
# Every width divides this.
WHOLE_VECTORS = 48
GROUP_SIZE = 16
OPERAND_NAMES = "abc"


def type_name(kind, width=1):
    return (TYPE_NAMES | OPTIONAL_TYPE_NAMES)[np.dtype(kind).type] + (str(width) if width > 1 else "")


def signed(kind):
    return np.dtype(f"i{np.dtype(kind).itemsize}").type


def unsigned(kind):
    return np.dtype(f"u{np.dtype(kind).itemsize}").type


def identical(got, expected):
    """Tells zeros apart by sign, and takes any NaN for any other."""
    bits = unsigned(got.dtype)
    return (got.view(bits) == expected.view(bits)) | ((got != got) & (expected != expected))


@dataclass
class Check:
    """An expression of `a`, `b` and `c`. Each array has a row for a work-item and a column for an element."""

    expression: str
    operands: list[np.ndarray]
    expected: np.ndarray
    accepts: Callable = identical
    #: The type of a floating-point result, since `expected` may be more exact.
    real: type = np.float32

    @property
    def result_type(self):
        return self.real if self.expected.dtype.kind == "f" else self.expected.dtype

    def complaint(self, got):
        wrong = np.flatnonzero(~self.accepts(got, self.expected).all(axis=1))
        if not len(wrong):
            return None
        row = wrong[0]
        operands = ", ".join(f"({type_name(x.dtype, x.shape[1])}){x[row].tolist()}" for x in self.operands)
        return (
            f"{self.expression} of {operands} gave {got[row].tolist()}, not {self.expected[row].tolist()} "
            f"({len(wrong)} of {len(got)} are wrong)"
        )


def elementwise(expression, operands, expected, width, accepts=identical, real=np.float32):
    """A check of flat arrays, cut into vectors of `width`."""
    return Check(
        expression, [x.reshape(-1, width) for x in operands], expected.reshape(-1, width), accepts, real
    )


class Target:
    """Where checks run, on how many elements each, and at which widths."""

    def __init__(self, run, count, *, every_width):
        self.run, self.count, self._every_width = run, count, every_width
        self._rotation = itertools.cycle([1, *VECTOR_WIDTHS, 1])

    def widths(self):
        return [1, *VECTOR_WIDTHS] if self._every_width else [next(self._rotation)]

    def vector_widths(self):
        return [width for width in self.widths() if width > 1] or self.vector_widths()

    def verify(self, checks):
        verify(self.run, checks)


def verify(run, checks):
    complaints = [check.complaint(got) for check, got in zip(checks, evaluate(run, checks), strict=True)]
    assert not any(complaints), "\n".join(filter(None, complaints))


def evaluate(run, checks):
    """The results of the checks' expressions. A row of the table holds a count and the arrays' offsets."""
    table = np.zeros((len(checks), 2 + len(OPERAND_NAMES)), np.uint32)
    parts, size = [], 0
    for row, check in zip(table, checks, strict=True):
        row[0] = len(check.expected)
        for column, array in enumerate([np.zeros(check.expected.shape, check.result_type), *check.operands]):
            row[1 + column] = size
            parts += [
                np.ascontiguousarray(array).view(np.uint8).ravel(),
                np.zeros(-array.nbytes % 8, np.uint8),
            ]
            size += array.nbytes + len(parts[-1])
    data = np.concatenate(parts)
    source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
    source += "".join(_function(index, check) for index, check in enumerate(checks))
    source += "#define EACH_CHECK " + " ".join(f"CHECK({index})" for index in range(len(checks))) + "\n"
    run(source + Path(__file__).with_name("harness.cl").read_text(), table, data)
    return [
        np.frombuffer(data, check.result_type, check.expected.size, int(row[1])).reshape(check.expected.shape)
        for row, check in zip(table, checks, strict=True)
    ]


def _function(index, check):
    def pointer(kind, column):
        return f"(global {type_name(kind)} *)(data + row[{column}])"

    lines = []
    for column, (name, operand) in enumerate(zip(OPERAND_NAMES, check.operands, strict=False), start=2):
        width, source = operand.shape[1], pointer(operand.dtype, column)
        value = f"vload{width}(i, {source})" if width > 1 else f"({source})[i]"
        lines.append(f"{type_name(operand.dtype, width)} {name} = {value};")
    width, target = check.expected.shape[1], pointer(check.result_type, 1)
    lines.append(f"{type_name(check.result_type, width)} result = {check.expression};")
    lines.append(f"vstore{width}(result, i, {target});" if width > 1 else f"({target})[i] = result;")
    head = (
        f"static __attribute__((noinline)) void check_{index}(uint i, global uint *row, global uchar *data)"
    )
    return f"{head} {{ {' '.join(lines)} }}\n"


def on_device(device, options=""):
    def run(source, table, data):
        sizes = (GROUP_SIZE, len(table)), (GROUP_SIZE, 1)
        device.launch(source, "evaluate", *sizes, table, data, options=f"-cl-std=CL3.0 {options}")

    return run


def on_host(source, table, data):
    _host_library(source).evaluate_all(table.ctypes, data.ctypes, len(table))


@cache
def _host_library(source):
    """The same bitcode as the GPU runs, compiled for this machine."""
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        (directory / "kernel.cl").write_text(source)
        flags = ["--no-default-config", "--target=spir", "-cl-std=CL3.0", "-DON_HOST", "-S", "-emit-llvm"]
        LLVM.run("clang", [*flags, "-Xclang", "-disable-llvm-passes", "kernel.cl"], cwd=directory)
        pieces = builtins.bitcode_for(re.findall(r"@(\w+)", (directory / "kernel.ll").read_text()))
        arguments = ["-S", "kernel.ll", "--only-needed", "--internalize", *pieces]
        linked = LLVM.run("llvm-link", arguments, cwd=directory).stdout
        (directory / "host.ll").write_text(re.sub(r"spir_func |^target .*", "", linked, flags=re.MULTILINE))
        flags = ["--no-default-config", "-O2", "-shared", "-fPIC", "-nostdlib", "-fuse-ld=lld"]
        flags += ["-mfma", "-mf16c"] * (platform.machine() == "x86_64")
        flags += ["-Wl,-undefined,dynamic_lookup"] * (platform.system() == "Darwin")
        flags += host_objects() if "double" in source else []
        LLVM.run("clang", [*flags, "host.ll", "-o", "host.so"], cwd=directory)
        return ctypes.CDLL(str(directory / "host.so"))
