"""`vortex-hdl cuda`, and `vortex-hdl run` of a CUDA or HIP source."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from ..errors import InputError
from ..version import __version__
from . import options

HELP = "Build a CUDA or HIP program, with the options of nvcc and hipcc"

_USAGE = f"""\
usage: vortex-hdl cuda [OPTION...] FILE... -o PROGRAM

{HELP}. Run it after: eval "$(vortex-hdl env)"

  -c, -dc, -lib, -shared      make objects, relocatable objects, an archive or a shared library
  -I, -D, -U, -L, -l, -std    as for any compiler; also -include, -isystem, -E, -M, -MD
  -O, -g, -Xcompiler, -ccbin  for the host's code. The device's is always optimised
  -x cu, -x hip               take every source for one of that language
  -arch, -gencode, -G         and the like are ignored
  --toolkit                   print a directory with bin/nvcc, bin/hipcc, include and lib64, for Makefiles
"""
_VERSION = f"vortex-hdl {__version__}, standing in for nvcc: Cuda compilation tools, release 11.8, V11.8.0"
_KILLED_BY = 128


def configure(parser: argparse.ArgumentParser) -> None:
    # No word is an option to argparse, which cannot read nvcc's.
    parser.prefix_chars = "\0"
    parser.add_argument("words", nargs="*")


def execute(arguments: argparse.Namespace) -> int:
    from ..host.cuda import building, toolkit
    from ..host.cuda.host_compiler import HostCompiler
    from ..host.cuda.options import parse

    words = arguments.words
    if {"-h", "--help"}.intersection(words):
        print(_USAGE, end="")
    elif {"-V", "--version"}.intersection(words):
        print(_VERSION)
    elif "--toolkit" in words:
        chosen = parse([word for word in words if word != "--toolkit"]).host_compiler
        sys.stdout.buffer.write(os.fsencode(toolkit.toolkit(HostCompiler(chosen))) + b"\n")
    else:
        request = parse(words)
        options.check_outputs(building.outputs_of(request), request.inputs)
        building.build(request)
    return 0


def is_source(path: str) -> bool:
    """Whether `run` is to build a host program of it."""
    if not path.endswith(".cpp"):
        return path.endswith((".cu", ".hip"))
    from ..host.cuda.building import language_of

    return language_of(Path(path), None) == "hip"


def run_source(arguments: argparse.Namespace) -> int:
    from ..host.cuda.building import build
    from ..host.cuda.options import parse
    from .env import settings_of

    for name in "load", "dump", "waves", "jitter_seed", "state_seed":
        if getattr(arguments, name) not in (None, []):
            raise InputError(
                f"--{name.replace('_', '-')} is not for a CUDA or HIP program, which runs on the host"
            )
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch, Path(arguments.program).stem)
        arguments.stats = arguments.stats or f"{program}.json"
        options.check_outputs([arguments.stats, arguments.trace, arguments.profile], [arguments.program])
        settings = settings_of(arguments)
        words = [word for each in arguments.include_dirs for word in ("-I", each)]
        words += [word for each in arguments.defines for word in ("-D", each)]
        build(
            parse(
                [
                    os.path.abspath(arguments.program),
                    *words,
                    f"-O{arguments.optimization or 2}",
                    "-o",
                    str(program),
                ]
            )
        )
        status = subprocess.run([program], env=os.environ | settings.environment()).returncode
        if arguments.stats == f"{program}.json" and os.path.exists(arguments.stats):
            stats = json.loads(Path(arguments.stats).read_text())
            count = len(stats["launches"])
            print(f"{count} launch{'es' * (count != 1)}, {stats['cycles']:,} cycles", file=sys.stderr)
            for name in filter(lambda name: name.startswith("energy_"), stats):
                print(f"{name}: {stats[name]:,}", file=sys.stderr)
    return status if status >= 0 else _KILLED_BY - status
