"""How a host's commands cross a bus bridge of LiteX. `docs/litex.md` describes it.

A bridge only reads and writes words, and may lose, damage, repeat or delay them. So the host writes a request
into a buffer, and reads the reply from another. A request is a sequence number in a word, the commands of
`link_protocol`, and a CRC-32; it is escaped, and followed by DELIMITER and then a DOORBELL word. The reply is
the sequence number, the words that were read, and a CRC-32.
"""

from enum import IntEnum, IntFlag

from .link_protocol import DELIMITER

#: Where a host looks for the mailbox. A flipped bit, or a byte lost from it, gives no address of LiteX's RAM.
DEFAULT_ADDRESS = 0xA800_0000
MAILBOX_MAGIC = 0x5658_4D01  # "VXM", and the version of this protocol

#: Of each buffer. The request's is first, and can only be written.
BUFFER_WORDS = 1024
MAILBOX_BYTES = 2 * 4 * BUFFER_WORDS

#: Writing this anywhere in the request's buffer submits the request.
DOORBELL = DELIMITER * 0x0101_0101

#: A request is carried out only if its number is ahead of the last, by less than half of all numbers.
SEQUENCE_BITS = 24


class MailboxWord(IntEnum):
    """The words from BUFFER_WORDS on, which can only be read."""

    MAGIC = 0
    #: The words of a packet that the SoC's Etherbone can hold, or 0 if it has none.
    ETHERBONE_DEPTH = 1
    STATUS = 2
    #: Of the last request that was carried out. 0 after reset.
    SEQUENCE = 3
    REPLY = 4


class MailboxStatus(IntFlag):
    #: A request is being checked or carried out, and writes are ignored.
    BUSY = 1
    #: The BIOS has calibrated the DRAM; and it then failed the memory test.
    MEMORY_READY = 2
    MEMORY_FAILED = 4
    #: The GPU is in a run that the SoC's CPU started.
    CPU_RUNNING = 8
