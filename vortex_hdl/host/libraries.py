"""Builds the OpenCL driver and libvortex on first use, and says how a host program finds them."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from ..compiler.headers import generated_headers
from ..errors import ToolError
from ..tools.cache import cached, digest, digest_sources, home
from ..tools.host_compiler import host_compiler
from ..tools.jobs import Command, run_jobs
from ..tools.progress import progress
from ..tools.toolsets import VERILATOR, Toolset

_MACOS = sys.platform == "darwin"
_SUFFIX = ".dylib" if _MACOS else ".so"
_LOADER = ("khronos-opencl-icd-loader",) if _MACOS else ("ocl-icd ==2.3.4",)


class _Files(Toolset):
    """Headers and libraries. Its setting names the `bin` that lies beside their `include` and `lib`."""

    def found_version(self) -> str:
        return os.environ.get(self.setting) or self.version


#: Khronos's C and C++ headers, and the standard loader.
OPENCL = _Files("opencl", "2025.06.13", ("opencl-headers ==2025.06.13", "clhpp", *_LOADER), ())

_SOURCES = Path(__file__).resolve().parent
#: The driver fills in this structure of the device's.
_IMAGE_DESCRIPTOR = _SOURCES.parent / "firmware" / "opencl" / "builtins" / "image_descriptor.h"
#: A host of Vortex 3.0 shares this with its kernel.
_TILE_SIZES = _SOURCES.parent / "firmware" / "include" / "3.0" / "tensor_cfg.h"
_ELSEWHERE = ("cuda", "server", "__pycache__")
_DRIVER = f"libvortex-opencl{_SUFFIX}"
_HOST_HEADERS = ("VX_config.h", "VX_types.h", "vx_addresses.h")
_FLAGS = ("-std=c++17", "-Og", "-fPIC", "-shared", "-pthread", "-fvisibility=hidden", "-Wall", "-Wextra")
#: A host may have any C++ library loaded, or none, so ours is linked in and hidden. The loader unloads
#: drivers at exit, when a thread of ours may still be running, hence `nodelete`.
_GNU_LINK_FLAGS = (
    "-static-libstdc++", "-static-libgcc", "-s", "-Wl,--gc-sections,-z,nodelete,-z,defs",
    "-Xlinker", f"--version-script={_SOURCES / 'exports.map'}",
)  # fmt: skip


def host_libraries() -> Path:
    """A prefix with `include` and `lib`, which hold nothing that could shadow a host's other libraries."""
    headers = {name: generated_headers()[name] for name in _HOST_HEADERS}
    headers[_TILE_SIZES.name] = _TILE_SIZES.read_text()

    def build(prefix: Path) -> None:
        _gather(prefix, headers)
        compiler = host_compiler().split()
        with progress("Building the OpenCL driver and libvortex"), tempfile.TemporaryDirectory() as scratch:
            commands = [
                _command(compiler, prefix, Path(scratch), part, library)
                for part, library in (("opencl", _DRIVER), ("vortex", f"libvortex{_SUFFIX}"))
            ]
            run_jobs(commands, cwd=Path(scratch), environment=VERILATOR.environment())

    sources = [path for path in sorted(_SOURCES.iterdir()) if path.name not in _ELSEWHERE]
    versions = OPENCL.found_version(), VERILATOR.found_version()
    return cached(
        "host", digest(digest_sources(*sources, _IMAGE_DESCRIPTOR), *headers.values(), *versions), build
    )


def host_environment() -> dict[str, str]:
    """The variables by which compilers, the dynamic linker and OpenCL's loader find those libraries."""
    prefix = host_libraries()
    if any(separator in str(prefix) for separator in ":;\n"):
        raise ToolError(f"A search path cannot name {prefix}; set VORTEX_HDL_HOME to a path without : or ;")
    return {
        # Absolute, since a host program may run in any directory.
        "VORTEX_HDL_HOME": str(home()),
        "OCL_ICD_VENDORS": f"{_vendors(prefix / 'lib' / _DRIVER)}{os.sep}",
        **_search_path("CPATH", prefix / "include"),
        **_search_path("LIBRARY_PATH", prefix / "lib"),
        **_search_path("DYLD_LIBRARY_PATH" if _MACOS else "LD_LIBRARY_PATH", prefix / "lib"),
    }


def _gather(prefix: Path, headers: dict[str, str]) -> None:
    opencl = OPENCL.directory().parent
    shutil.copytree(_SOURCES / "include", prefix / "include", copy_function=shutil.copyfile)
    shutil.copytree(opencl / "include" / "CL", prefix / "include" / "CL")
    for name, text in headers.items():
        (prefix / "include" / name).write_text(text)
    (prefix / "lib").mkdir()
    for loader in (opencl / "lib").glob("libOpenCL.*"):
        shutil.copy(loader, prefix / "lib", follow_symlinks=False)


def _command(compiler: list[str], prefix: Path, scratch: Path, part: str, library: str) -> Command:
    """Compiles a library as one unit, since each source would spend most of its time on the same headers."""
    sources = sorted([*(_SOURCES / "client").glob("*.cpp"), *(_SOURCES / part).glob("*.cpp")])
    unit = scratch / f"{part}.cpp"
    unit.write_bytes(b"".join(b'#include "%s"\n' % os.fsencode(source) for source in sources))
    flags = ["-install_name", library] if _MACOS else [*_GNU_LINK_FLAGS, f"-Wl,-soname,{library}"]
    return [*compiler, *_FLAGS, "-I", prefix / "include", unit, *flags, "-o", prefix / "lib" / library]


def _vendors(driver: Path) -> Path:
    """An entry of its own, since it holds an absolute path and a cache may be moved."""
    line = os.fsencode(driver) + b"\n"

    def build(directory: Path) -> None:
        (directory / "vortex.icd").write_bytes(line)

    return cached("vendors", digest(line), build)


def _search_path(variable: str, directory: Path) -> dict[str, str]:
    """Puts `directory` first, in place of any that an earlier `env` put there."""
    before = os.environ[variable].split(os.pathsep) if os.environ.get(variable) else []
    others = [each for each in before if Path(each).parent.parent != directory.parent.parent]
    return {variable: os.pathsep.join([str(directory), *others])}
