"""Builds and loads the model's C++, and that of the tools which watch it. One build serves every shape."""

import ctypes
import platform
import sys
from collections.abc import Callable, Iterable, Mapping
from ctypes import CDLL, CFUNCTYPE, byref, c_bool, c_uint32, c_uint64, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

from ..tools.cache import cached, digest, digest_sources
from ..tools.host_compiler import Compiler
from ..tools.progress import progress
from ..tools.toolsets import LLVM, VERILATOR
from .records import SoftFloat
from .tables import model_tables

SOURCES = Path(__file__).resolve().parent / "native"
#: Contraction would spoil the proofs of `host_floating.h`. An operation that the model lacks is an error.
_FLAGS = (
    "-std=c++20", "-O2", "-fPIC", "-fvisibility=hidden", "-ffp-contract=off", "-fno-math-errno",
    "-fno-trapping-math", "-Werror=switch",
)  # fmt: skip
#: Python may have any C++ library loaded, so ours is linked in and hidden.
_GNU_LINK_FLAGS = ("-static-libstdc++", "-static-libgcc", "-s", "-Wl,--gc-sections,--exclude-libs,ALL")

_Receiver = CFUNCTYPE(None, c_void_p, c_uint64)


def load_library(title: str, sources: Path, headers: Mapping[str, str]) -> CDLL:
    """Compiles `library.cpp` of `sources`, which may include the model's headers and the generated ones."""
    headers = {"tables.h": model_tables(), **headers}
    flags = [*_FLAGS, *_vector_flags()]

    def build(directory: Path) -> None:
        for name, text in headers.items():
            (directory / name).write_text(text)
        compiler = Compiler()
        compiler.flags = [*flags, "-iquote", ".", "-iquote", str(SOURCES)]
        with progress(f"Building {title}"):
            [code] = compiler.compile([(sources / "library.cpp", [])], directory)
            link_flags = () if sys.platform == "darwin" else _GNU_LINK_FLAGS
            compiler.link([code], ["-shared", *link_flags], directory / "library.so")
        code.unlink()

    versions = LLVM.found_version(), VERILATOR.found_version(), platform.machine()
    key = digest(digest_sources(SOURCES, sources), *headers.values(), *flags, *versions)
    return CDLL(str(cached("models", key, build) / "library.so"))


def _vector_flags() -> list[str]:
    """x86's baseline lacks wide vectors. The flags are in the build's key, as machines may share a cache."""
    processors = Path("/proc/cpuinfo")
    features = set(processors.read_text().split()) if processors.exists() else set()
    return ["-march=x86-64-v3"] if features >= {"avx2", "bmi1", "bmi2", "fma", "f16c", "movbe", "abm"} else []


@cache
def model_library() -> CDLL:
    from softfloatpy import _core

    library, soft_float = load_library("the model", SOURCES, {}), CDLL(_core.__file__)
    wanted: Any = SoftFloat._fields_
    symbols = (ctypes.cast(soft_float[name], kind) for name, kind in wanted)
    library.use_soft_float(byref(SoftFloat(*symbols)))
    return library


def spans(ranges: Iterable[range]) -> tuple[Any, int]:
    """Two arguments: an array of C++'s `Span`, and its length. Empty ranges are left out."""
    ends = [end for each in ranges if each for end in (each[0], each[-1])]
    return (c_uint32 * len(ends))(*ends), len(ends) // 2


class Native:
    """An object of C++. Its functions are named `KIND_new`, `KIND_delete` and so on, and take it first.

    Arguments are as ctypes passes them without being told: a Python integer is a word.
    """

    def __init__(self, library: CDLL, kind: str, *arguments: Any) -> None:
        self._library, self._kind = library, kind
        self._as_parameter_ = c_void_p()
        self._succeed("new", byref(self._as_parameter_), *arguments)

    def call(self, name: str, *arguments: Any, returns: Any = None) -> Any:
        return self._function(name, returns)(self, *arguments)

    def work(self, name: str, *arguments: Any) -> None:
        """Calls a function that may need more of the host's memory."""
        self._succeed(name, self, *arguments)

    def records(self, name: str, kind: Any, *arguments: Any) -> list[Any]:
        """What a function sends to the receiver that is its last argument."""
        parts: list[bytes] = []
        self.call(name, *arguments, _Receiver(lambda data, size: parts.append(ctypes.string_at(data, size))))
        data = b"".join(parts)
        return list((kind * (len(data) // ctypes.sizeof(kind))).from_buffer_copy(data))

    def _function(self, name: str, returns: Any) -> Callable[..., Any]:
        function = getattr(self._library, f"{self._kind}_{name}")
        function.restype = returns
        return function

    def _succeed(self, name: str, *arguments: Any) -> None:
        if not self._function(name, c_bool)(*arguments):
            raise MemoryError

    def __del__(self) -> None:
        if getattr(self, "_as_parameter_", None):
            self.call("delete")
