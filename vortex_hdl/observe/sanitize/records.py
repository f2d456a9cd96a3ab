"""What the sanitizer's C++ tells Python."""

from ctypes import Structure, c_uint32
from enum import IntEnum, auto

from ...model.records import fields

#: How many of the calls that led to a finding it has.
CALLERS = 8


class Mistake(IntEnum):
    RACE = auto()
    OUT_OF_BOUNDS = auto()
    # What an uninitialised value has reached.
    UNINITIALISED_BRANCH = auto()
    UNINITIALISED_ADDRESS = auto()
    UNINITIALISED_RESULT = auto()
    #: The other item ends without reaching the barrier.
    MISSED_BARRIER = auto()
    DIFFERENT_BARRIERS = auto()


class Deed(IntEnum):
    READS = 0
    WRITES = auto()
    UPDATES = auto()


class Actor(Structure):
    """A thread at an instruction. `group` and `index` are those of its work-item, if it is `in_item`."""

    _fields_ = fields("thread pc deed in_item group index")


class Variable(Structure):
    """`name` is the address of a text, or 0. `region` counts a launch's regions from 1, or is 0."""

    _fields_ = fields("storage size name region")


class Finding(Structure):
    """The variable lies at `start`, if that is not 0. An uninitialised value was read by `other`."""

    _fields_ = [
        *fields("mistake address size start"),
        ("variable", Variable),
        *fields("actor other", Actor),
        ("callers", c_uint32 * CALLERS),
    ]


class RunLayout(Structure):
    """Where the stacks are, and whether the run is a launch of work-items that the compiler has marked."""

    _fields_ = fields("stack_top stack_size stack_stride is_launch")


RECORDS = (Actor, Variable, Finding, RunLayout)
