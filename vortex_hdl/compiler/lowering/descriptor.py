"""The layout of the launch descriptor, read from the C header that defines it."""

import re
import struct
from collections.abc import Mapping, Sequence

from ...files import PACKAGE
from ...tools.cache import digest

FIRMWARE = PACKAGE / "firmware" / "opencl" / "launch"

_HEADER = (FIRMWARE / "descriptor.h").read_text()
_CONSTANTS = {name: int(value) for name, value in re.findall(r"#define (\w+) (\d+)", _HEADER)}

#: The words that each field takes, in order.
FIELDS = {name: int(count or 1) for name, count in re.findall(r"unsigned (\w+)(?:\[(\d)\])?;", _HEADER)}
ARGUMENTS_OFFSET = _CONSTANTS["ARGUMENTS_OFFSET"]
ITEM_BYTES = _CONSTANTS["ITEM_BYTES"]
FIRST_BARRIER_LABEL = _CONSTANTS["FIRST_BARRIER_LABEL"]
VERSION = digest(repr(FIELDS), repr(_CONSTANTS))[:8]

#: The address space of a pointer to the descriptor.
CONSTANT_SPACE = 2
MAX_ARGUMENT_BYTES = 4096
#: The firmware's division is exact below this.
DIVIDEND_LIMIT = 1 << 31


def divisor(value: int) -> tuple[int, int, int]:
    """The three words with which the firmware divides by `value` in a multiplication and a shift."""
    shift = (value - 1).bit_length()
    return value, -(-(DIVIDEND_LIMIT << shift) // value), shift


def offset_of(field: str) -> int:
    return 4 * sum(list(FIELDS.values())[: list(FIELDS).index(field)])


def pack(values: Mapping[str, int | Sequence[int]]) -> bytes:
    """The bytes before the arguments. Fields that are not given are zero."""
    assert values.keys() <= FIELDS.keys()
    data = b""
    for name, count in FIELDS.items():
        value = values.get(name, [0] * count)
        data += struct.pack(f"<{count}I", *([value] if isinstance(value, int) else value))
    return data.ljust(ARGUMENTS_OFFSET, b"\0")
