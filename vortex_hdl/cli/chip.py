"""`vortex-hdl build --estimate --liberty FILE`"""

import argparse
import sys

from ..errors import InputError
from . import options


def add_library(parser: "argparse._ActionsContainer", purpose: str) -> None:
    parser.add_argument("--liberty", metavar="FILE.lib", help=f"{purpose}; it may be gzipped")


def execute(arguments: argparse.Namespace) -> int:
    from ..chip.estimate import REPORT, SIGNATURES, estimate
    from ..chip.library import Library
    from ..chip.summary import summary
    from ..fpga.flow import make_directory

    if not arguments.estimate:
        raise InputError("--liberty needs --estimate: there is no flow that lays out a chip")
    if arguments.board is not None:
        raise InputError(f"--liberty is for a chip, so it does not go with the board {arguments.board}")
    if arguments.clock is not None:
        raise InputError("--clock is for a board: with --liberty, the fastest clock is a result")
    config, library = options.config_of(arguments), Library.load(arguments.liberty)
    directory = None if arguments.output is None else make_directory(arguments.output)
    if directory:
        options.check_outputs([directory / name for name in SIGNATURES], [arguments.liberty])
        for name, signature in SIGNATURES.items():
            options.check_implied(directory / name, signature.encode(), "name another directory")
    print(summary(estimate(config, library, directory)))
    if directory:
        print(f"Wrote {directory / REPORT} and the netlist beside it", file=sys.stderr)
    return 0
