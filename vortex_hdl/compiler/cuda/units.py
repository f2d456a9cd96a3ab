"""The device code of one source file, and the bytes in which a host object carries it."""

import struct
from typing import NamedTuple

from ...errors import InputError

#: The magic, the size of the whole, and a flag. host/cuda/runtime/program.cpp reads the size.
_HEADER = struct.Struct("<8sQ?7x")
_MAGIC = b"VXCUDA\xff\x01"
_BITCODE = b"BC\xc0\xde"


class Unit(NamedTuple):
    bitcode: bytes
    #: Whether other units may use its device functions and variables.
    relocatable: bool = False

    def to_bytes(self) -> bytes:
        return _HEADER.pack(_MAGIC, _HEADER.size + len(self.bitcode), self.relocatable) + self.bitcode

    @classmethod
    def from_bytes(cls, data: bytes) -> "Unit":
        if not data.startswith(_MAGIC):
            raise InputError("The program has device code that `vortex-hdl cuda` did not compile")
        return cls(data[_HEADER.size :], _HEADER.unpack_from(data)[2])

    @classmethod
    def all_in(cls, executable: bytes) -> list["Unit"]:
        found, start = [], -1
        while (start := executable.find(_MAGIC, start + 1)) >= 0:
            if executable.startswith(_BITCODE, start + _HEADER.size):
                size = _HEADER.unpack_from(executable, start)[1]
                found.append(cls.from_bytes(executable[start : start + size]))
        return found
