"""Linked 32-bit RISC-V ELF files."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field

from elftools.elf.constants import E_FLAGS
from elftools.elf.elffile import ELFFile

from ...backends.program import Location, Program, Segment
from ...errors import InputError
from .debug_info import DebugInfo

ELF_MAGIC = b"\x7fELF"

_NOT_EXECUTABLE = {
    "ET_REL": "an object file, which must be linked first",
    "ET_DYN": "a shared or position-independent file; link it statically, without -pie",
}


@dataclass(frozen=True, kw_only=True)
class ElfProgram(Program):
    debug_info: DebugInfo = field(repr=False, compare=False)
    data: bytes = field(repr=False, compare=False)

    @property
    def elf_file(self) -> bytes:
        return self.data

    @property
    def symbols(self) -> Mapping[str, int]:
        return self.debug_info.symbols

    def locate(self, pc: int) -> Location:
        return self.debug_info.locate(pc)

    def is_users(self, file: str) -> bool:
        return self.debug_info.is_users(file)

    def source_text(self, file: str) -> str | None:
        return self.debug_info.source_text(file, self.name)


def parse_elf(data: bytes, name: str) -> Program:
    if not data.startswith(ELF_MAGIC):
        raise InputError(f"{name}: not an ELF file")
    try:
        elf = ELFFile(io.BytesIO(data))
        _check_header(elf)
        segments = _segments(elf, data)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except Exception as error:  # On damaged input pyelftools raises built-in exceptions as well as its own.
        raise InputError(f"{name}: a truncated or damaged ELF file ({error})") from None
    return ElfProgram(name, elf["e_entry"], segments, debug_info=DebugInfo(elf), data=data)


def _check_header(elf: ELFFile) -> None:
    if elf["e_machine"] != "EM_RISCV":
        machine = f"{elf.elfclass}-bit {elf.get_machine_arch()}"
        raise InputError(f"an ELF file for {machine}, and the GPU runs 32-bit RISC-V")
    if elf.elfclass != 32:
        raise InputError("a 64-bit ELF file, and the GPU runs 32-bit RISC-V")
    if not elf.little_endian:
        raise InputError("a big-endian ELF file, and the GPU is little-endian")
    if elf["e_type"] != "ET_EXEC":
        raise InputError(_NOT_EXECUTABLE.get(elf["e_type"], "an ELF file, but not an executable one"))
    if elf["e_flags"] & E_FLAGS.EF_RISCV_RVC:
        raise InputError(
            "built with compressed instructions (the C extension), which the GPU lacks; "
            "build it with -march=rv32imaf"
        )


def _segments(elf: ELFFile, data: bytes) -> tuple[Segment, ...]:
    if elf["e_shoff"] + elf["e_shnum"] * elf["e_shentsize"] > len(data):
        raise InputError("truncated: the section table lies beyond the end of the file")
    segments = []
    for header in elf.iter_segments("PT_LOAD"):
        address, offset, stored, size = (
            header[key] for key in ("p_paddr", "p_offset", "p_filesz", "p_memsz")
        )
        if stored and offset + stored > len(data):
            raise InputError(f"truncated: the segment at 0x{address:08x} lies beyond the end of the file")
        if stored > size:
            raise InputError(f"damaged: the segment at 0x{address:08x} holds more bytes than its size")
        if size:
            segments.append(Segment(address, data[offset : offset + stored], size))
    return tuple(segments)
