"""The versions of everything on which a cycle count depends."""

import platform

from .. import __version__
from ..toolchain.tools import LLVM, VERILATOR


def versions() -> dict[str, str]:
    from importlib.metadata import version

    found = {"vortex_hdl": __version__, "python": platform.python_version(), "amaranth": version("amaranth")}
    return found | {tools.name: tools.found_version() for tools in (LLVM, VERILATOR)}
