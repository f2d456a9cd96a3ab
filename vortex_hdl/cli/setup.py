"""`vortex-hdl setup`"""

import argparse
import sys

from ..toolchain.cache import home
from ..toolchain.tools import TOOLSETS
from . import options

HELP = "Install the outside tools and build the libraries, so that later commands need no network"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "With a hardware option, that GPU's simulator is built too."
    options.add_hardware(parser)


def execute(arguments: argparse.Namespace) -> int:
    from ..host.libraries import host_libraries
    from ..runtime.simulator.build import native_simulator
    from ..toolchain import builtins
    from ..toolchain.cc import APIS, libraries

    config = options.config_of(arguments)
    for tools in TOOLSETS:
        tools.directory()
    libraries.support_library()
    libraries.math_library()
    for api in APIS:
        libraries.api_library(api)
    builtins.build_all()
    host_libraries()
    if options.names_hardware(arguments):
        native_simulator(config)
    print(f"The tools are ready. The cache is {home()}", file=sys.stderr)
    return 0
