"""The versions of everything on which a cycle count depends."""

import platform

from ..tools.toolsets import LLVM, VERILATOR
from ..version import __version__


def versions() -> dict[str, str]:
    from importlib.metadata import version

    found = {"vortex_hdl": __version__, "python": platform.python_version(), "amaranth": version("amaranth")}
    return found | {tools.name: tools.found_version() for tools in (LLVM, VERILATOR)}
