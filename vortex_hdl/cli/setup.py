"""`vortex-hdl setup`"""

import argparse
import platform
import sys

from ..tools.cache import home
from ..tools.toolsets import TOOLSETS, YOSYS
from . import options

HELP = "Install the outside tools and build the libraries, so that later commands need no network"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "With a hardware option, that GPU's simulator is built too."
    parser.add_argument(
        "--sycl", action="store_true", help="also install DPC++: 734 MB, under Intel's licence"
    )
    parser.add_argument(
        "--tune", action="store_true", help="build the GPU's simulator from a profile, which makes it faster"
    )
    options.add_hardware(parser)


def execute(arguments: argparse.Namespace) -> int:
    from ..backends.simulator.build import native_simulator
    from ..bench.training import tune
    from ..compiler import builtins
    from ..compiler.cc import APIS, libraries
    from ..compiler.lowering import library
    from ..compiler.opencl import spirv
    from ..host.libraries import host_libraries
    from ..model.library import model_library
    from ..tools import sycl

    config = options.config_of(arguments)
    if arguments.sycl:
        sycl.install()
    for tools in *TOOLSETS, spirv.SPIRV:
        # conda-forge may have no Yosys for other processors, and only `build` and `sweep --area` need it.
        if tools is YOSYS and platform.machine() != "x86_64" and not tools.is_available():
            print(f"Yosys is left to its first use; {YOSYS.setting} can name your own", file=sys.stderr)
        else:
            tools.directory()
    libraries.support_library()
    libraries.math_library()
    for api in APIS:
        libraries.api_library(api)
    builtins.build_all()
    library.objects()
    library.bitcode(for_spirv=False)
    library.bitcode(for_spirv=True)
    host_libraries()
    model_library()
    if arguments.tune:
        tune(config)
    elif options.names_hardware(arguments):
        native_simulator(config)
    print(f"The tools are ready. The cache is {home()}", file=sys.stderr)
    return 0
