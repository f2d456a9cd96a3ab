"""`vortex-hdl env`: points a shell's host programs at a GPU."""

import argparse
import os
import shlex
import sys

from . import options, recording

HELP = 'Print settings that give host programs and Device() this GPU: eval "$(vortex-hdl env)"'


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_hardware(parser)
    options.add_stray_stores(options.add_simulation(parser))
    files = recording.add_recording(parser)
    files.description = "A file has every kernel launch of a host program. %p in its name is the process id."
    files.add_argument("--stats", metavar="FILE.json", help="write the cycles and counters")


def execute(arguments: argparse.Namespace) -> int:
    from ..host.libraries import host_environment
    from ..runtime.environment import Settings
    from ..tools.sycl import sycl_environment

    paths = {name: getattr(arguments, name) for name in ("profile", "trace", "stats")}
    options.check_outputs(paths.values(), [arguments.config])
    # A host program may run in any directory.
    outputs = {name: os.path.abspath(path) for name, path in paths.items() if path is not None}
    if (cycles := arguments.trace_cycles) is not None:
        outputs["trace_cycles"] = cycles.start, cycles.stop
    if arguments.trace_warps is not None:
        outputs["trace_warps"] = arguments.trace_warps
    settings = Settings(options.device_config(arguments), options.device_options(arguments), outputs)
    settings.check()
    variables = host_environment() | sycl_environment() | settings.environment()
    lines = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in variables.items())
    # As bytes, since a path need not be text in the terminal's encoding.
    sys.stdout.buffer.write(os.fsencode(lines))
    return 0
