"""Vortex's flat program format: the lowest address and the end as 64-bit words, then the image."""

import io
import struct

from ..errors import InputError

#: The largest span of addresses that an image may have.
IMAGE_LIMIT = 1 << 28


def elf_to_vxbin(elf: bytes) -> bytes:
    from elftools.common.exceptions import ELFError
    from elftools.elf.elffile import ELFFile

    try:
        file = ELFFile(io.BytesIO(elf))
        segments = [
            (segment["p_vaddr"], segment["p_memsz"], segment.data())
            for segment in file.iter_segments("PT_LOAD")
            if segment["p_memsz"]
        ]
    except ELFError as error:
        raise InputError(f"Cannot make a .vxbin from a damaged ELF file: {error}") from None
    if not segments:
        raise InputError("Cannot make a .vxbin: the program has nothing to load")

    low = min(address for address, _, _ in segments)
    end = max(address + size for address, size, _ in segments)
    if file["e_entry"] != low:
        raise InputError(
            f"A .vxbin starts at its lowest address, 0x{low:08x}, but _start is at 0x{file['e_entry']:08x}; "
            "put _start first, or in the section .init"
        )
    stored = max((address + len(data) for address, _, data in segments if data), default=low) - low
    if stored > IMAGE_LIMIT:
        raise InputError(f"The program's image is {stored:,} bytes; the limit of a .vxbin is {IMAGE_LIMIT:,}")
    image = bytearray(stored)
    for address, _, data in segments:
        image[address - low : address - low + len(data)] = data
    return struct.pack("<QQ", low, end) + image
