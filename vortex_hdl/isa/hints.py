"""Instructions by which a program tells the sanitizer, the debugger and the trace what it is doing.

Each writes x0, so every RISC-V executes it as a no-op. RISC-V sets these encodings aside for such use.
"""

from enum import IntEnum

#: `sltu x0, group, index`: the lane now plays that work-item of that group. Both count with x fastest.
ITEM = "sltu"
#: `slt x0, pointer, record`: the pointer leads to a variable, which the record's three words describe: its
#: size, its Storage, and the address of its name. A private variable becomes uninitialised.
VARIABLE = "slt"
#: `slti x0, value, note`: one of those below.
NOTE = "slti"


class Note(IntEnum):
    #: The work-item begins. The value is the number of items in its group.
    BEGIN = 1
    END = 2
    #: It is about to wait at its group's barrier. The value tells the barriers of the source apart.
    BARRIER = 3
    #: It has met the other items of its sub-group. The value is their number, or 0 for the hardware's lanes.
    MET = 4
    #: The value is a pointer that the kernel got as an argument.
    ARGUMENT = 5
    #: Until PLAIN, the lane's loads and stores are atomic ones; or they copy, padding and all.
    ATOMIC = 6
    COPYING = 7
    PLAIN = 8


class Storage(IntEnum):
    PRIVATE = 0
    LOCAL = 1
    GLOBAL = 2
