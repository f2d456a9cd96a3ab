"""What a host and a board say to each other over the serial link. `docs/on-a-board.md` describes it.

A frame is a body and its CRC-32, escaped, then DELIMITER. A request's body is a tag byte and any number of
commands. The reply's body is that tag and the words that the commands read. Words are little-endian.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import cache

from ...config import log2
from ...files import PACKAGE
from ...tools.cache import digest_sources

#: The rates that a host tries.
BAUD_RATES = (3_000_000, 1_000_000, 115_200)

DELIMITER = 0x7E
#: Stands before a DELIMITER or ESCAPE within a frame, which then has ESCAPE_FLIP inverted.
ESCAPE = 0x7D
ESCAPE_FLIP = 0x20
CRC_BYTES = 4
#: The most bytes of a request's body and CRC.
REQUEST_BYTES = 2047

#: A request with this bit in its tag is answered but not carried out if it repeats the tag before it.
TAG_ONCE = 0x80


class Operation(IntEnum):
    """A command is a word of operation (bits 1:0), byte enables (7:4) and count - 1 (31:16); an address."""

    READ = 0
    #: Is followed by `count` words.
    WRITE = 1
    #: Is followed by one word, which is written `count` times.
    FILL = 2


MOST_WORDS = 1 << 16


class Space(IntEnum):
    """Bits 31:30 of a command's address. The rest number a word."""

    RAM = 0
    GPU = 1
    BOARD = 2
    WINDOWS = 3


SPACE_SHIFT = 30

MAGIC = 0x5658_4201  # "VXB", and the version of this protocol
CONSOLE_ENTRIES = 512
#: The console's counts of entries wrap around at this.
CONSOLE_MODULUS = 2 * CONSOLE_ENTRIES


class BoardWord(IntEnum):
    """The words of Space.BOARD."""

    MAGIC = 0
    FINGERPRINT = 1
    CLOCK_HZ = 2
    RAM_BYTES = 3
    #: How many entries the GPU has put in the console's ring, and how many the host has finished with.
    CONSOLE_WRITTEN = 4
    CONSOLE_TAKEN = 5
    #: 16 bits that are 0 after reset. A host leaves its mark here, to learn if the board was reset.
    SESSION = 6
    #: 0 unless the RAM is an SDRAM under our own controller.
    SDRAM_COLUMN_BITS = 7
    #: The fields of `Config` in order, without the policies.
    CONFIG = 8
    CONSOLE_RING = CONSOLE_ENTRIES


@cache
def fingerprint() -> int:
    """Changes with the sources of a bitstream: the RTL, the instruction set and the meaning of `Config`."""
    rtl = [path for path in sorted((PACKAGE / "rtl").iterdir()) if path.name != "bus"]
    return int(digest_sources(PACKAGE / "config.py", PACKAGE / "isa", *rtl)[:8], 16)


@dataclass(frozen=True)
class WindowGeometry:
    """How the window table divides an address: into region, window within the region, and offset.

    The directory gives each region a group, and a group has an entry for each window: 0, or a frame of
    RAM with the `valid` bit. Group 0 stays empty, for the regions that are not in use. In Space.WINDOWS
    the groups come first, and the directory starts at `directory_base`.
    """

    ram_bytes: int

    GROUPS = 16
    FRAME_BITS = 8
    VALID = 1 << FRAME_BITS

    @property
    def offset_bits(self) -> int:
        return max(12, (self.ram_bytes - 1).bit_length() - self.FRAME_BITS)

    @property
    def window_bits(self) -> int:
        return (32 - self.offset_bits) // 2 - 1

    @property
    def region_bits(self) -> int:
        return 32 - self.offset_bits - self.window_bits

    @property
    def frames(self) -> int:
        return self.ram_bytes >> self.offset_bits

    @property
    def directory_base(self) -> int:
        return 1 << max(log2(self.GROUPS) + self.window_bits, self.region_bits)
