"""`vortex-hdl doctor`"""

import argparse
import os
import platform
import sys

from ..errors import ToolError
from ..files import PACKAGE
from ..tools.cache import home
from ..tools.sycl import DPCPP
from ..tools.toolsets import TOOLSETS, Toolset
from ..version import __version__

HELP = "Say which outside tools are found, and how large the cache is; installs nothing"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The status is 2 if a tool is there but does not work. One that is absent is no error."


def toolsets() -> list[Toolset]:
    from ..compiler.opencl.spirv import SPIRV
    from ..host.libraries import OPENCL

    return [*TOOLSETS, OPENCL, SPIRV, DPCPP]


def execute(arguments: argparse.Namespace) -> int:
    from ..chip import timing
    from ..fpga import nextpnr, programming

    print(f"{'vortex-hdl':<11} {__version__} in {PACKAGE}")
    print(f"{'python':<11} {platform.python_version()} at {sys.executable}")
    print(f"{'cache':<11} {home()}{_cache_state()}; VORTEX_HDL_HOME moves it")
    broken = False
    for tools in toolsets():
        try:
            print(f"{tools.name:<11} {_state(tools)}")
        except ToolError as error:
            print(f"{tools.name:<11} broken: {error}")
            broken = True
    try:
        print(f"{'nextpnr':<11} {nextpnr.version()}; {nextpnr.SETTING} names a native build")
    except ToolError as error:
        print(f"{'nextpnr':<11} broken: {error}")
        broken = True
    try:
        absent = not timing.find_opensta() and not os.environ.get(timing.SETTING)
        state = "missing: only --liberty needs it" if absent else "{1} at {0}".format(*timing.opensta())
        print(f"{'opensta':<11} {state}")
    except ToolError as error:
        print(f"{'opensta':<11} broken: {error}")
        broken = True
    loader = programming.find_loader() or "no openFPGALoader, which only `build --program` needs"
    print(f"{'programmer':<11} {loader}")
    return ToolError.exit_status if broken else 0


def _cache_state() -> str:
    from rich.filesize import decimal

    from ..tools.pruning import entries, size_of

    if not home().exists():
        return " (not made yet)"
    remark = "which `vortex-hdl prune` reduces" if os.access(home(), os.W_OK) else "read-only"
    return f" ({decimal(size_of(entries()))}, {remark})"


def _state(tools: Toolset) -> str:
    if tools is DPCPP and not tools.is_available():
        return "missing: only SYCL needs it, and `vortex-hdl setup --sycl` installs it"
    if not tools.is_available():
        return (
            f"missing: `vortex-hdl setup` or its first use installs {tools.version}, or set {tools.setting}"
        )
    if tools.programs:
        tools.run(tools.programs[0], ["--version"])
    chosen = f", as {tools.setting} says" if os.environ.get(tools.setting) else ""
    return f"{tools.found_version()} in {tools.directory()}{chosen}"
