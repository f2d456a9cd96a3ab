"""The registers that the AXI4 and Wishbone wrappers add above the GPU's own."""

from enum import IntEnum, IntFlag

#: The control port decodes this many bits of a byte address. The GPU's registers are the first 256 bytes.
CONTROL_ADDRESS_BITS = 9

WINDOWS = 8
WINDOW_STRIDE = 16
WINDOW_ALIGNMENT_BITS = 12


class SocRegister(IntEnum):
    #: The Interrupts that are pending. Writing DONE here clears it, and so does starting a run.
    INTERRUPT_STATUS = 0x100
    #: The Interrupts that raise `irq`. DONE at reset.
    INTERRUPT_ENABLE = 0x104
    #: Reading takes one entry: the byte in bits 7:0, lane in 12:8, warp in 18:13, core in 23:19, and bit 31
    #: set. Reads 0 when there is none. A program that prints waits while the queue is full.
    CONSOLE = 0x108
    #: Bit 0: throw away what programs print, for a CPU that does not read it.
    CONSOLE_DISCARD = 0x10C

    #: The first window's registers, which can only be written. A GPU address A with
    #: A & WINDOW_MASK == WINDOW_BASE appears on the bus at WINDOW_TARGET | A & ~WINDOW_MASK. Of windows that
    #: overlap the lowest counts, and an address in none is unchanged. A mask of 0, as at reset, matches
    #: nothing.
    WINDOW_BASE = 0x180
    WINDOW_MASK = 0x184
    WINDOW_TARGET = 0x188


class Interrupt(IntFlag):
    #: A run has ended, and memory holds all its stores.
    DONE = 1
    #: CONSOLE has an entry.
    CONSOLE = 2


CONSOLE_VALID = 1 << 31
