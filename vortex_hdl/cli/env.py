"""`vortex-hdl env`: points a shell's host programs at a GPU."""

import argparse
import os
import shlex
import sys

from ..runtime.environment import Settings
from . import options, recording

HELP = 'Print settings that give host programs and Device() this GPU: eval "$(vortex-hdl env)"'


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_hardware(parser)
    simulation = options.add_simulation(parser)
    options.add_stray_stores(simulation)
    simulation.add_argument(
        "--rtl-launches", metavar="LIST",
        help="run only these on the RTL, the rest on the model: numbers and kernels, as in 3,10-12,matmul",
    )  # fmt: skip
    options.add_debugging(parser)
    files = recording.add_recording(parser)
    files.description = "A file has every kernel launch of a host program. %p in its name is the process id."
    files.add_argument("--stats", metavar="FILE.json", help="write the cycles and counters")


def execute(arguments: argparse.Namespace) -> int:
    from ..host.libraries import host_environment
    from ..tools.sycl import sycl_environment

    settings = settings_of(arguments)
    variables = host_environment() | sycl_environment() | settings.environment()
    lines = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in variables.items())
    # As bytes, since a path need not be text in the terminal's encoding.
    sys.stdout.buffer.write(os.fsencode(lines))
    return 0


def settings_of(arguments: argparse.Namespace) -> Settings:
    paths = {name: getattr(arguments, name) for name in ("profile", "trace", "stats")}
    options.check_outputs(paths.values(), [arguments.config, arguments.memory, arguments.energy_table])
    # A host program may run in any directory.
    outputs = {name: os.path.abspath(path) for name, path in paths.items() if path is not None}
    if (cycles := arguments.trace_cycles) is not None:
        outputs["trace_cycles"] = cycles.start, cycles.stop
    for name in "trace_warps", "trace_kernel", "trace_items":
        if (value := getattr(arguments, name, None)) is not None:
            outputs[name] = value
    if energy := recording.energy_option(arguments):
        outputs["energy"] = energy
    settings = Settings(options.device_config(arguments), options.device_options(arguments), outputs)
    settings.check()
    return settings
