"""Intel's DPC++, the SYCL compiler. It is large and not open, so it is installed only on request."""

import os
import platform
import shutil
import sys
from pathlib import Path

from ..errors import ToolError
from .cache import cached, digest
from .toolsets import Toolset

DPCPP = Toolset("dpcpp", "2025.3.2", ("dpcpp_linux-64 ==2025.3.2",), ("icpx",))
NOTICE = (
    f"DPC++ {DPCPP.version} is a download of about 734 MB, and takes 3.4 GB once installed. It is "
    "under Intel's own licence, its End User License Agreement for Developer Tools, and not vortex-hdl's."
)

_TARGET = "x86_64-conda-linux-gnu"


def install() -> None:
    if not DPCPP.is_available() and (sys.platform, platform.machine()) != ("linux", "x86_64"):
        raise ToolError(
            f"DPC++ is published only for Linux on x86-64; set {DPCPP.setting} to use your own build"
        )
    print(NOTICE, file=sys.stderr)
    _compiler_environment(DPCPP.directory())


def sycl_environment() -> dict[str, str]:
    """What `icpx` and the programs that it builds need. Installs nothing."""
    # DPC++'s runtime ignores any OpenCL platform that it has not been told to allow.
    variables = {"SYCL_DEVICE_ALLOWLIST": "BackendName:opencl"}
    return variables | _compiler_environment(DPCPP.directory()) if DPCPP.is_available() else variables


def _compiler_environment(programs: Path) -> dict[str, str]:
    # Last, since that directory also has common programs that must not shadow the user's.
    path = [each for each in os.environ.get("PATH", os.defpath).split(os.pathsep) if each != str(programs)]
    variables = {"PATH": os.pathsep.join([*path, str(programs)])}
    # The options suit only the compiler that we installed.
    if not os.environ.get(DPCPP.setting) and not shutil.which("icpx", path=os.pathsep.join(path)):
        variables["ICPXCFG"] = str(_configuration(programs.parent))
    return variables


def _configuration(prefix: Path) -> Path:
    """Default options: the C++ library that came with the compiler, and a run path to the SYCL runtime."""
    words = [
        f"--gcc-toolchain={prefix}", f"--sysroot={prefix / _TARGET / 'sysroot'}", f"--target={_TARGET}",
        "-Xlinker", "-rpath", "-Xlinker", str(prefix / "lib"),
    ]  # fmt: skip
    text = os.fsencode(
        "".join('"{}"\n'.format(word.replace("\\", "\\\\").replace('"', '\\"')) for word in words)
    )

    def build(directory: Path) -> None:
        (directory / "icpx.cfg").write_bytes(text)

    return cached("sycl", digest(text), build) / "icpx.cfg"
