"""A linked program in the formats that are not ELF: Vortex's `.vxbin`, a raw image and Intel hex.

Start-up code does not clear `.bss`. So the two formats that cannot state its size hold its zeros.
"""

import io
import struct
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..errors import InputError

#: The largest span of addresses that an image may have.
IMAGE_LIMIT = 1 << 28

_HEX_RECORD_BYTES = 32
_HEX_DATA, _HEX_END, _HEX_LINEAR_BASE, _HEX_LINEAR_START = 0, 1, 4, 5


class _Image(NamedTuple):
    entry: int
    start: int
    end: int
    data: bytes


def elf_to_vxbin(elf: bytes) -> bytes:
    """The lowest address and the end as 64-bit words, then the image without its last zeros."""
    image = _starting_at_its_entry(_flatten(elf, ".vxbin", zeros=False), ".vxbin")
    return struct.pack("<QQ", image.start, image.end) + image.data


def elf_to_raw(elf: bytes) -> bytes:
    return _starting_at_its_entry(_flatten(elf, ".bin", zeros=True), ".bin").data


def elf_to_intel_hex(elf: bytes) -> bytes:
    return b"".join(_hex_records(_flatten(elf, ".hex", zeros=True)))


#: By the extension of the file, in lower case.
CONVERTERS: dict[str, Callable[[bytes], bytes]] = {
    ".vxbin": elf_to_vxbin, ".bin": elf_to_raw,
    ".hex": elf_to_intel_hex, ".ihex": elf_to_intel_hex, ".ihx": elf_to_intel_hex,
}  # fmt: skip


def _flatten(elf: bytes, kind: str, *, zeros: bool) -> _Image:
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
        raise InputError(f"Cannot make a {kind} from a damaged ELF file: {error}") from None
    if not segments:
        raise InputError(f"Cannot make a {kind}: the program has nothing to load")

    start = min(address for address, _, _ in segments)
    end = max(address + size for address, size, _ in segments)
    last = (
        end if zeros else max((address + len(data) for address, _, data in segments if data), default=start)
    )
    if (size := last - start) > IMAGE_LIMIT:
        raise InputError(f"The program's image is {size:,} bytes; the limit of a {kind} is {IMAGE_LIMIT:,}")
    image = bytearray(size)
    for address, _, data in segments:
        image[address - start : address - start + len(data)] = data
    return _Image(file["e_entry"], start, end, bytes(image))


def _starting_at_its_entry(image: _Image, kind: str) -> _Image:
    if image.entry != image.start:
        raise InputError(
            f"A {kind} starts at its lowest address, 0x{image.start:08x}, but _start is at "
            f"0x{image.entry:08x}; put _start first, or in the section .init"
        )
    return image


def _hex_records(image: _Image) -> Iterator[bytes]:
    address = image.start
    while address < image.end:
        page, offset = divmod(address, 1 << 16)
        if address == image.start or not offset:
            yield _hex_record(_HEX_LINEAR_BASE, 0, page.to_bytes(2))
        at, size = address - image.start, _HEX_RECORD_BYTES - address % _HEX_RECORD_BYTES
        yield _hex_record(_HEX_DATA, offset, image.data[at : at + size])
        address += size
    yield _hex_record(_HEX_LINEAR_START, 0, image.entry.to_bytes(4))
    yield _hex_record(_HEX_END, 0, b"")


def _hex_record(kind: int, offset: int, payload: bytes) -> bytes:
    record = struct.pack(">BHB", len(payload), offset, kind) + payload
    return f":{record.hex().upper()}{-sum(record) % 256:02X}\n".encode()
