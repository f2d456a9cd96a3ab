"""The C library, built for this machine and called as the CPU of an SoC would call it."""

import ctypes
import mmap
import re
import subprocess
from ctypes import CFUNCTYPE, byref, c_char, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from functools import cache
from pathlib import Path

import numpy as np

from vortex_hdl.compiler.opencl import build
from vortex_hdl.host.soc import kernel_file, library_files
from vortex_hdl.runtime.loaders import parse_elf
from vortex_hdl.tools.cache import cached, digest
from vortex_hdl.tools.host_compiler import host_compiler
from vortex_hdl.tools.toolsets import VERILATOR

HERE = Path(__file__).parent
STATUSES = ["OK", *re.findall(r"(?m)^    VORTEX_ERROR_(\w+)", library_files()["vortex_launch.h"])]
VALUE, BUFFER, LOCAL = range(3)
_FLAGS = (
    "-std=c99 -O1 -Wall -Wextra -Wpedantic -Werror -fsanitize=undefined -fsanitize-undefined-trap-on-error"
)


class Gpu(ctypes.Structure):
    _fields_ = (
        ("registers", c_size_t), ("memory", c_void_p), ("memory_bytes", c_size_t), ("bus_offset", c_size_t),
        ("sync_caches", CFUNCTYPE(None)), ("print", CFUNCTYPE(None, c_char)), ("shape", c_uint32 * 5),
        ("cycles", c_uint64), ("message", c_char * 200), ("own", c_uint32 * 3), ("lines", c_void_p),
    )  # fmt: skip


class Range(ctypes.Structure):
    _fields_ = (("dimensions", c_uint32), *((name, c_uint32 * 3) for name in ("sizes", "local", "offset")))


class Argument(ctypes.Structure):
    _fields_ = (("kind", c_int), ("data", c_void_p), ("bytes", c_size_t))


class Refused(Exception):
    """Its text is the status without VORTEX_ERROR_, a colon, and the library's message."""


@cache
def _library():
    files = library_files() | {"shim.c": (HERE / "shim.c").read_text()}

    def compile_(entry):
        for name, text in files.items():
            (entry / name).write_text(text)
        command = [host_compiler(), "-x", "c", *_FLAGS.split(), "-shared", "-fPIC", "shim.c", "-o", "shim.so"]
        subprocess.run(command, cwd=entry, env=VERILATOR.environment(), check=True)

    library = ctypes.CDLL(cached("objects", digest(_FLAGS, *files.values()), compile_) / "shim.so")
    assert c_size_t.in_dll(library, "gpu_bytes").value == ctypes.sizeof(Gpu)
    return library


@cache
def compiled(source):
    binary = build(source)
    return kernel_file(parse_elf(binary.payload, "kernels"), binary.kernels.values())


class Cpu:
    """`ram` is its view of the bus from `base`. The library gets `memory_bytes` of it, and arrays the rest.

    `bus` has `read` and `write` for the registers, and `sync(base, ram)` for what a flush of the caches does.
    """

    def __init__(self, bus, base=0x4000_0000, memory_bytes=0x8000, ram_bytes=0x1_0000):
        self.base, self.ram = base, np.frombuffer(mmap.mmap(-1, ram_bytes), np.uint8)
        self.printed, self._unused, self._files, self._library = bytearray(), memory_bytes, [], _library()
        self._hooks = {
            "read_register": CFUNCTYPE(c_uint32, c_uint32)(bus.read),
            "write_register": CFUNCTYPE(None, c_uint32, c_uint32)(bus.write),
        }
        self.gpu = Gpu(
            memory=self.ram.ctypes.data, memory_bytes=memory_bytes, bus_offset=self.ram.ctypes.data - base,
            sync_caches=CFUNCTYPE(None)(lambda: bus.sync(base, self.ram)),
            print=CFUNCTYPE(None, c_char)(self.printed.extend),
        )  # fmt: skip

    def array(self, values, dtype):
        values = np.asarray(values, dtype)
        start = self._unused + -self._unused % 128
        self._unused = start + values.nbytes
        array = self.ram[start : self._unused].view(dtype)
        array[:] = values
        return array

    def open(self):
        self._call("open")
        return self

    def load(self, file):
        program = (c_void_p * 3)()
        self._files.append(file)
        self._call("load", program, file, c_size_t(len(file)))
        return program

    def launch(self, program, kernel, sizes, local, *arguments, offset=()):
        """An array is a buffer, an int is local memory, and bytes are a value."""
        range_ = Range(len(sizes), sizes[:3], local or (), offset)
        converted = (Argument * len(arguments))(*map(_argument, arguments))
        self._call("launch", program, kernel.encode(), byref(range_), converted, c_size_t(len(arguments)))

    def wait(self, max_cycles=0):
        self._call("wait", c_uint64(max_cycles))

    def run(self, *launch, **options):
        self.launch(*launch, **options)
        self.wait(1_000_000)

    def _call(self, name, *arguments):
        for hook, function in self._hooks.items():
            c_void_p.in_dll(self._library, hook).value = ctypes.cast(function, c_void_p).value
        if status := getattr(self._library, f"vortex_{name}")(byref(self.gpu), *arguments):
            raise Refused(f"{STATUSES[status]}: {self.gpu.message.decode()}")


def _argument(value):
    if isinstance(value, np.ndarray):
        return Argument(BUFFER, value.ctypes.data, value.nbytes)
    if isinstance(value, bytes):
        return Argument(VALUE, ctypes.cast(value, c_void_p), len(value))
    return Argument(LOCAL, None, value) if isinstance(value, int) else value
