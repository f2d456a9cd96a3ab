"""What a build produces, and the bytes in which a host program may keep it."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any

from ...errors import CompileError, InputError
from . import descriptor

_MAGIC = b"VXCL"
#: Raise this when a field below changes. A change to the launch descriptor shows by itself.
_FORMAT = 4
_CHECKSUM_BYTES = 16


class BuildError(CompileError):
    """A program did not build. The message is the build log."""


class Kind(StrEnum):
    OBJECT = "object"
    LIBRARY = "library"
    EXECUTABLE = "executable"


class Space(StrEnum):
    """What an argument is: a value, or a pointer to one of the address spaces."""

    VALUE = "value"
    GLOBAL = "global"
    CONSTANT = "constant"
    LOCAL = "local"


@dataclass(frozen=True, kw_only=True)
class Argument:
    name: str
    kind: Space
    type_name: str
    #: The type without its typedefs.
    base_type: str
    #: An image, which is the address of its descriptor, has just one: `read_only` or the like.
    qualifiers: tuple[str, ...]
    #: Its place among the arguments in the launch descriptor.
    offset: int
    size: int
    #: That of the value, or of what a pointer points to.
    alignment: int


@dataclass(frozen=True, kw_only=True)
class Kernel:
    name: str
    arguments: tuple[Argument, ...]
    attributes: str = ""
    required_group_size: tuple[int, ...] | None = None
    required_sub_group_size: int | None = None
    #: Whether a group that cooperates has a thread for each item, in warps that it shares with no other.
    own_warps: bool = False
    #: The size and alignment of the local variables, which come first in a group's window.
    local_bytes: int = 0
    local_alignment: int = 4
    #: The stack that one work-item needs.
    private_bytes: int = 0
    #: Whether that is a guess, because a function calls itself.
    recursive: bool = False
    #: Whether a group must run together: for barriers, sub-group functions, local memory or waiting loops.
    cooperative: bool = False
    #: How many dimensions the kernel asks for its ids in.
    rank: int = 3
    #: What an item keeps from one barrier to the next, in a group larger than a core. None if the kernel
    #: does not cooperate, or cannot run in such a group.
    context_bytes: int | None = None
    #: Whether that includes variables whose address is taken.
    context_has_arrays: bool = False
    #: Whether the second entry may be the quicker one even for a group that fits in a core.
    loops_are_cheap: bool = False
    #: Whether a group of any size takes the second entry, on one warp. See the firmware's warps.cl.
    by_warps: bool = False
    #: Addresses in the ELF. The second is for groups larger than a core.
    entry: int = 0
    large_entry: int = 0

    @property
    def takes_local_memory(self) -> bool:
        return any(argument.kind is Space.LOCAL for argument in self.arguments)


@dataclass(frozen=True)
class Binary:
    """`payload` is an ELF file in an executable, and SPIR bitcode otherwise."""

    kind: Kind
    payload: bytes = field(repr=False)
    log: str = ""
    kernels: Mapping[str, Kernel] = field(default_factory=dict)
    #: The texts that the line table names, for profiles: a host program's source need not be in any file.
    sources: Mapping[str, str] = field(default_factory=dict, repr=False)
    #: The program-scope variables as the last launch left them. Empty before the first.
    variables: bytearray = field(default_factory=bytearray, repr=False, compare=False)

    def to_bytes(self) -> bytes:
        """The magic, a checksum of the rest, one line of JSON, and the payload."""
        kernels = [asdict(kernel) for kernel in self.kernels.values()]
        header = {"version": _version(), "kind": self.kind, "log": self.log, "kernels": kernels}
        rest = json.dumps(header | {"sources": self.sources}).encode() + b"\n" + self.payload
        return _MAGIC + _checksum(rest) + rest

    @classmethod
    def from_bytes(cls, data: bytes) -> "Binary":
        if not data.startswith(_MAGIC):
            raise InputError("This is not an OpenCL program binary for this device")
        start = len(_MAGIC) + _CHECKSUM_BYTES
        if data[len(_MAGIC) : start] != _checksum(data[start:]):
            raise InputError("The OpenCL program binary is truncated or damaged")
        line, _, payload = data[start:].partition(b"\n")
        try:
            header = json.loads(line)
            if header["version"] == _version():
                kernels = {kernel["name"]: _kernel(kernel) for kernel in header["kernels"]}
                return cls(Kind(header["kind"]), payload, header["log"], kernels, header["sources"])
        except (ValueError, KeyError, TypeError):
            pass
        raise InputError("The OpenCL program binary is from another version; build it again from its source")


def _version() -> str:
    return f"{_FORMAT}-{descriptor.VERSION}"


def _checksum(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:_CHECKSUM_BYTES]


def _kernel(fields: dict[str, Any]) -> Kernel:
    fields["arguments"] = tuple(
        Argument(**each | {"kind": Space(each["kind"]), "qualifiers": tuple(each["qualifiers"])})
        for each in fields["arguments"]
    )
    fields["required_group_size"] = tuple(fields["required_group_size"] or ()) or None
    return Kernel(**fields)
