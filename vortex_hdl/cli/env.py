"""`vortex-hdl env`: points a shell's host programs at a GPU."""

import argparse
import os
import shlex
import sys

from . import options

HELP = 'Print the settings that give OpenCL and vortex.h programs this GPU: eval "$(vortex-hdl env)"'


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_hardware(parser)
    options.add_simulation(parser)


def execute(arguments: argparse.Namespace) -> int:
    from ..host.libraries import host_environment
    from ..runtime.server.settings import Settings

    settings = Settings(options.device_config(arguments), options.device_options(arguments))
    settings.check()
    variables = host_environment() | settings.environment()
    lines = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in variables.items())
    # As bytes, since a path need not be text in the terminal's encoding.
    sys.stdout.buffer.write(os.fsencode(lines))
    return 0
