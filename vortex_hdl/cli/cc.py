"""`vortex-hdl cc`"""

import argparse
from pathlib import Path

from ..files import write_bytes
from ..runtime.backend_choice import Choices
from . import options

HELP = "Compile C, C++ or assembly to a program that runs on a GPU of any shape"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+", metavar="SOURCE", help="files to compile and link together")
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        metavar="FILE.elf",
        help="an ELF, unless it ends in .vxbin, .bin or .hex",
    )
    parser.add_argument("-g", dest="debug", action="store_true", help="add what `--gdb` needs")
    parser.add_argument("--sanitize", action="store_true", help="add what `--sanitize` needs")
    options.add_compiler(parser)


def execute(arguments: argparse.Namespace) -> int:
    from ..compiler.cc import NeedsHost, compile_program
    from ..compiler.images import CONVERTERS

    options.check_outputs([arguments.output], arguments.sources)
    hints = Choices(sanitize=arguments.sanitize, gdb=0 if arguments.debug else None).hints
    sources = list(map(Path, arguments.sources))
    suffix = Path(arguments.output).suffix.lower()
    try:
        program = compile_program(sources, **options.compiler_options(arguments), hints=hints)
        program = CONVERTERS[suffix](program) if suffix in CONVERTERS else program
    except NeedsHost as kernels:
        if suffix != ".vxbin":
            raise
        from ..compiler.vortex3 import compile_module

        program = compile_module(kernels.files, hints)
    write_bytes(arguments.output, program)
    return 0
