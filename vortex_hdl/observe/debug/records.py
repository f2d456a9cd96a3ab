"""What the debugger's Python and C++ hand each other."""

from ctypes import Structure, c_uint32
from enum import IntEnum

from ...model.records import fields

#: Stands for no thread, or for every one.
NO_THREAD = 0xFFFF_FFFF


class Point(IntEnum):
    """The kinds of breakpoint, by their numbers in GDB's protocol."""

    SOFTWARE, HARDWARE, WRITE, READ, ACCESS = range(5)


class Pause(IntEnum):
    NONE, STEPPED, POINT = range(3)


class Breakpoint(Structure):
    _fields_ = fields("point address size")


class Hit(Structure):
    """Why the run paused. `lanes` has a bit for each thread that it concerns, counted from `thread`."""

    _fields_ = fields("pause point address thread lanes")


class Lane(Structure):
    """A lane that is not `live` has no PC. One that is not `active` waits for the warp's current path."""

    _fields_ = fields("pc live active wait in_item group index")


class Registers(Structure):
    _fields_ = [("values", c_uint32 * 64), *fields("flags rounding")]


RECORDS = (Breakpoint, Hit, Lane, Registers)
