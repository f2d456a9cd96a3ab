"""What the check's C++ tells Python."""

from ctypes import Structure, c_uint32
from enum import IntEnum, auto

from ...model.records import fields

#: How many of a warp's earlier instructions a report shows.
HISTORY = 4
_Lanes = c_uint32 * 32


class Problem(IntEnum):
    NONE = 0
    NEXT_INSTRUCTION = auto()
    NO_ACCESS = auto()
    NO_WRITE = auto()
    WRITTEN_LANES = auto()
    ACCESSING_LANES = auto()
    ADDRESS = auto()
    STORED_DATA = auto()
    RESULT = auto()
    UNASKED_WRITE = auto()
    UNASKED_ACCESS = auto()
    #: No difference, but the program's fault.
    OUT_OF_BOUNDS = auto()


class Side(Structure):
    """What the RTL or the model did. Only the fields that concern the problem are set."""

    _fields_ = [*fields("warp pc mask wait"), ("values", _Lanes)]


class Difference(Structure):
    """`lanes` are those that are wrong, or that were written twice. `guessed_at` is a PC, or 0."""

    _fields_ = [
        *fields("problem core warp pc cycle lanes target size stores atomic guessed_at"),
        *fields("rtl model", Side),
        ("sources", c_uint32 * 3),
        ("operands", _Lanes * 3),
        ("earlier", c_uint32 * HISTORY),
    ]


class WrongByte(Structure):
    _fields_ = fields("address rtl model")


class CheckState(Structure):
    """`complete`: the model has executed all that the RTL did. `guessed`: an undefined register steered."""

    _fields_ = fields("compared complete guessed")


class Layout(Structure):
    """A `StackLayout`, and the size of a transfer at the memory port."""

    _fields_ = fields("bottom top stacks stride bus_bytes")


RECORDS = (Side, Difference, WrongByte, CheckState, Layout)
