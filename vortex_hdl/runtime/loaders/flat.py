"""Flat images: raw ones, and Vortex's `.vxbin`, which starts with the range that it fills."""

import struct

from ...backends.program import ADDRESS_SPACE, Program, Segment
from ...errors import InputError
from ...isa.memory_map import STARTUP_ADDRESS

_VXBIN_HEADER = struct.Struct("<QQ")
#: How the module of `__kernel` functions that `cc` builds begins, and how one of Vortex 3.0's compiler ends.
MODULE_MAGIC, _FOREIGN_MODULE_END = b"VXCL", b"VXSYMTAB"


def parse_raw(data: bytes, name: str) -> Program:
    return Program(name, STARTUP_ADDRESS, (Segment(STARTUP_ADDRESS, data, len(data)),))


def parse_vxbin(data: bytes, name: str) -> Program:
    if data.startswith(MODULE_MAGIC):
        raise InputError(
            f"{name} has __kernel functions, which a host program loads with vx_module_load_file"
        )
    if data.endswith(_FOREIGN_MODULE_END):
        raise InputError(
            f"{name} is a binary for Vortex 3.0's hardware; build it from its source with `vortex-hdl cc`"
        )
    if len(data) <= _VXBIN_HEADER.size:
        raise InputError(f"{name}: truncated: a .vxbin has a 16-byte header and then an image")
    start, end = _VXBIN_HEADER.unpack_from(data)
    image = data[_VXBIN_HEADER.size :]
    if not start < end <= ADDRESS_SPACE:
        raise InputError(f"{name}: not a 32-bit .vxbin: its header gives the range 0x{start:08x}-0x{end:08x}")
    if len(image) > end - start:
        raise InputError(f"{name}: the image has {len(image):,} bytes, but its header allows {end - start:,}")
    return Program(name, start, (Segment(start, image, end - start),))
