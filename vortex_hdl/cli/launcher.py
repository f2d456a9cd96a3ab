"""`vortex-hdl launcher`"""

import argparse
import sys
from pathlib import Path

from ..errors import InputError
from ..files import write_bytes
from . import options

HELP = "Write the C library with which an SoC's own CPU launches kernels"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", required=True, metavar="DIR", help="gets vortex_launch.h and vortex_launch.c"
    )


def execute(arguments: argparse.Namespace) -> int:
    from ..host.soc import library_files

    directory = Path(arguments.output)
    try:
        directory.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the directory {directory}: {error.strerror}") from None
    files = {directory / name: text for name, text in library_files().items()}
    options.check_outputs(files)
    for path, text in files.items():
        write_bytes(path, text.encode())
    print(f"Wrote {' and '.join(map(str, files))}", file=sys.stderr)
    return 0
