"""Reads a program file of any format that the GPU runs."""

from pathlib import Path
from typing import Any

from ...backends.program import LARGEST_PROGRAM, Program
from ...errors import InputError
from ...files import PathLike, read_bytes
from .elf import ELF_MAGIC, parse_elf
from .flat import parse_raw, parse_vxbin
from .intel_hex import parse_intel_hex

__all__ = ["load_program", "parse_elf", "parse_intel_hex", "parse_raw", "parse_vxbin"]

_PARSERS = {
    ".elf": parse_elf,
    ".vxbin": parse_vxbin,
    ".bin": parse_raw,
    ".hex": parse_intel_hex,
    ".ihex": parse_intel_hex,
    ".ihx": parse_intel_hex,
}


def load_program(path: PathLike, **compiler_options: Any) -> Program:
    """An ELF is known by its contents, and any other format by its extension. Source is compiled first."""
    name, suffix = str(path), Path(path).suffix.lower()
    data = read_bytes(path, limit=LARGEST_PROGRAM)
    if not data:
        raise InputError(f"{name}: the file is empty")
    if data.startswith(ELF_MAGIC):
        return parse_elf(data, name)
    if suffix in _PARSERS:
        return _PARSERS[suffix](data, name)

    from ...compiler.cc import SOURCE_SUFFIXES, compile_program

    if suffix in SOURCE_SUFFIXES:
        return parse_elf(compile_program([Path(path)], **compiler_options), name)
    if suffix == ".cl":
        raise InputError(
            f"{name}: an OpenCL kernel needs a host to give it arguments; use Device.launch, or run an "
            "OpenCL host program after `vortex-hdl env`"
        )
    if suffix == ".vxk":
        raise InputError(f"{name}: a file of kernels is for the C library that `vortex-hdl launcher` writes")
    known = ", ".join([*_PARSERS, *sorted(SOURCE_SUFFIXES)])
    raise InputError(f"{name}: not an ELF file, and its extension is none of {known}")
