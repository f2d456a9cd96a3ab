"""`vortex-hdl cc`"""

import argparse
import sys
from pathlib import Path

from ..errors import InputError
from ..files import read_bytes, write_bytes
from ..runtime.backend_choice import Choices
from . import options

HELP = "Compile C, C++, assembly or OpenCL C to a program that runs on a GPU of any shape"

_KERNEL_SUFFIXES = (".vxk", ".h", ".c")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+", metavar="SOURCE", help="files to compile and link together")
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE.elf",
        help="an ELF, unless it ends in .vxbin, .bin or .hex. OpenCL C gives a file of kernels "
        "for the library of `vortex-hdl launcher`: .vxk, by default SOURCE.vxk, or as a C array .h or .c",
    )
    parser.add_argument("-g", dest="debug", action="store_true", help="add what `--gdb` needs")
    parser.add_argument("--sanitize", action="store_true", help="add what `--sanitize` needs")
    parser.add_argument(
        "--cl-options",
        default="",
        metavar="TEXT",
        help="OpenCL build options, as in --cl-options=-cl-std=CL3.0",
    )
    options.add_compiler(parser)


def execute(arguments: argparse.Namespace) -> int:
    sources = list(map(Path, arguments.sources))
    output = _implied_output(sources) if arguments.output is None else arguments.output
    options.check_outputs([output], arguments.sources)
    build = _kernels if any(source.suffix.lower() == ".cl" for source in sources) else _program
    write_bytes(output, build(sources, Path(output), arguments))
    if arguments.output is None:
        print(f"Wrote {output}", file=sys.stderr)
    return 0


def _implied_output(sources: list[Path]) -> str:
    from ..host.soc.kernel_file import SIGNATURE

    if len(sources) > 1 or sources[0].suffix.lower() != ".cl":
        raise InputError("Name the output with -o; only a single .cl file has one by default")
    output = f"{sources[0].stem}.vxk"
    options.check_implied(output, SIGNATURE, "name another with -o")
    return output


def _program(sources: list[Path], output: Path, arguments: argparse.Namespace) -> bytes:
    from ..compiler.cc import NeedsHost, compile_program
    from ..compiler.images import CONVERTERS

    suffix = output.suffix.lower()
    if arguments.cl_options or suffix in _KERNEL_SUFFIXES:
        what = "--cl-options" if arguments.cl_options else f"An output that ends in {suffix}"
        raise InputError(f"{what} is for OpenCL C, whose sources end in .cl")
    hints = Choices(sanitize=arguments.sanitize, gdb=0 if arguments.debug else None).hints
    try:
        program = compile_program(sources, **options.compiler_options(arguments), hints=hints)
        return CONVERTERS[suffix](program) if suffix in CONVERTERS else program
    except NeedsHost as kernels:
        if suffix != ".vxbin":
            raise
        from ..compiler.vortex3 import compile_module

        return compile_module(kernels.files, hints)


def _kernels(sources: list[Path], output: Path, arguments: argparse.Namespace) -> bytes:
    from ..compiler.opencl import compile_source, link
    from ..host.soc import as_c_array, kernel_file
    from ..runtime.launch.arrays import MAX_SOURCE_BYTES
    from ..runtime.loaders import parse_elf

    suffix, objects = output.suffix.lower(), []
    if others := [source for source in sources if source.suffix.lower() != ".cl"]:
        raise InputError(f"{others[0]} cannot be linked with OpenCL C")
    if suffix not in _KERNEL_SUFFIXES:
        raise InputError(f"Cannot write {output}: kernels go in a .vxk file, or as a C array in a .h or .c")
    flags = _build_options(arguments)
    for source in sources:
        text = read_bytes(source, limit=MAX_SOURCE_BYTES)
        objects.append(compile_source(text, flags, name=source.name, directory=source.parent))
        print(objects[-1].log, end="", file=sys.stderr)
    binary = link(objects)
    data = kernel_file(parse_elf(binary.payload, str(output)), binary.kernels.values())
    return data if suffix == ".vxk" else as_c_array(data, output.stem, static=suffix == ".h").encode()


def _build_options(arguments: argparse.Namespace) -> str:
    if arguments.debug or arguments.sanitize or arguments.api != "2.x":
        raise InputError("-g, --sanitize and --api do not apply to a file of kernels, which runs on an SoC")
    if arguments.optimization not in (None, "0", "2"):
        raise InputError(f"OpenCL C is compiled with -O2 or -O0, not -O{arguments.optimization}")
    words = [f"-I{each}" for each in arguments.include_dirs] + [f"-D{each}" for each in arguments.defines]
    if quoted := [word for word in words if '"' in word]:
        raise InputError(f"OpenCL's build options cannot hold a double quote, as {quoted[0]} does")
    words += ["-cl-opt-disable"] * (arguments.optimization == "0")
    return " ".join([*(f'"{word}"' for word in words), arguments.cl_options])
