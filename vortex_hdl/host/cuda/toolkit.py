"""The headers and the runtime library, built on first use and laid out as in a CUDA toolkit."""

import os
import re
import shlex
import shutil
import sys
import tempfile
from functools import cache
from pathlib import Path

from ...compiler import builtins
from ...tools.cache import cached, digest, digest_sources
from ...tools.progress import progress
from ...tools.toolsets import LLVM
from .host_compiler import HostCompiler

_SOURCES = Path(__file__).resolve().parent
_CLIENT = _SOURCES.parent / "client"
#: What the matrix interfaces of all the languages share.
_QUADS = [
    _SOURCES.parents[1] / "firmware" / "include" / "common" / f"vx_{name}.h" for name in ("quads", "tiles")
]
_IMAGE_DESCRIPTOR = builtins.SOURCES / "image_descriptor.h"
#: Headers of whose contents cuda_runtime.h has all that there is here.
_ALIASES = (
    "builtin_types", "channel_descriptor", "cuda_profiler_api", "device_atomic_functions", "device_functions",
    "device_launch_parameters", "device_types", "host_defines", "math_functions", "texture_fetch_functions",
    "texture_types", "cuda_gl_interop", "vector_functions", "common_functions", "cuda_device_runtime_api",
    "cuda_texture_types", "device_double_functions", "driver_functions", "texture_indirect_functions",
    "sm_20_atomic_functions", "sm_20_intrinsics", "sm_30_intrinsics", "sm_32_atomic_functions",
    "sm_32_intrinsics", "sm_35_intrinsics", "sm_60_atomic_functions", "sm_61_intrinsics",
)  # fmt: skip
#: The headers that the library is built with.
_INTERFACE = ("cuda_runtime_api.h", "driver_types.h", "vortex/device_attributes.h", "vortex/errors.h")
#: The library is linked into programs, so the client's names must not meet theirs.
_LIBRARY_FLAGS = ("-std=c++17", "-Og", "-fPIC", "-pthread", "-Wall", "-Dclient=vortex_client", "-c")


@cache
def interface_version() -> str:
    """A program holds the runtime library, and so works only with the server of this version."""
    interface = (_SOURCES / "include" / name for name in _INTERFACE)
    return digest_sources(_SOURCES / "runtime", *interface, _CLIENT, _IMAGE_DESCRIPTOR)


def headers() -> Path:
    def build(directory: Path) -> None:
        include = directory / "include"
        shutil.copytree(_SOURCES / "include", include, copy_function=shutil.copyfile)
        for path in _QUADS:
            shutil.copyfile(path, include / "vortex" / path.name)
        for name in _ALIASES:
            (include / f"{name}.h").write_text('#include "cuda_runtime.h"\n')
        (include / "hip" / "names.h").write_text(_hip_names())

    key = digest_sources(_SOURCES / "include", *_QUADS, Path(__file__))
    return cached("cuda", f"headers-{key}", build) / "include"


def library(compiler: HostCompiler) -> Path:
    """An object file. The compiler that links a program builds it, so that they share a C++ library."""

    def build(directory: Path) -> None:
        sources = sorted([*_CLIENT.glob("*.cpp"), *(_SOURCES / "runtime").glob("*.cpp")])
        with progress("Building the CUDA runtime library"), tempfile.TemporaryDirectory() as scratch:
            unit, version = Path(scratch, "runtime.cpp"), f'-DINTERFACE_VERSION="{interface_version()}"'
            unit.write_bytes(b"".join(b'#include "%s"\n' % os.fsencode(source) for source in sources))
            compiler.run([*_LIBRARY_FLAGS, version, unit, "-o", directory / "runtime.o"])

    key = digest(interface_version(), compiler.identity, *_LIBRARY_FLAGS)
    return cached("cuda", f"library-{key}", build) / "runtime.o"


def toolkit(compiler: HostCompiler) -> Path:
    """A directory with `bin/nvcc`, `bin/hipcc`, `include` and `lib64`."""
    include, runtime = headers(), library(compiler)

    def build(prefix: Path) -> None:
        shutil.copytree(include, prefix / "include")
        (prefix / "bin").mkdir()
        for name, flags in ("nvcc", ""), ("hipcc", " -x hip"):
            script = prefix / "bin" / name
            script.write_text(
                f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m vortex_hdl cuda{flags} "$@"\n'
            )
            script.chmod(0o755)
        (prefix / "lib64").mkdir()
        (prefix / "lib").symlink_to("lib64")
        LLVM.run("llvm-ar", ["rcs", prefix / "lib64" / "libvortex-cuda.a", runtime])
        # These are linker scripts, so that a C compiler can link a program too.
        for name in "libcuda.so", "libcudart.so", "libcudart_static.a", "libamdhip64.so":
            (prefix / "lib64" / name).write_text("INPUT(-lvortex-cuda -lstdc++ -lpthread -lm)\n")

    return cached("cuda", f"toolkit-{digest(str(include), str(runtime), sys.executable)}", build)


def _hip_names() -> str:
    """HIP's name for each of the runtime's, but for those that hip_runtime_api.h gives another meaning."""
    include = _SOURCES / "include"
    text = "".join(path.read_text() for path in [*include.glob("*.h"), *include.glob("vortex/*.h")])
    own = set(re.findall(r"\bhip([A-Z]\w+)", (include / "hip" / "hip_runtime_api.h").read_text()))
    lines = [
        f"#define hip{name} cuda{name}\n" for name in sorted(set(re.findall(r"\bcuda([A-Z]\w+)", text)) - own)
    ]
    for name in re.findall(r"\(cudaDevAttr(\w+)", text):
        lines.append(f"#define hipDeviceAttribute{name} cudaDevAttr{name}\n")
    return "".join(lines)
