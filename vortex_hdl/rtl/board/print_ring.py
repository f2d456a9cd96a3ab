"""Keeps what programs print until the host has fetched it."""

from amaranth import Module, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ..lib.ram import Ram
from ..lib.records import record
from ..ports import ConsolePort
from .link_protocol import CONSOLE_ENTRIES, CONSOLE_MODULUS

_ENTRY = data.StructLayout({"byte": 8, "lane": 5, "warp": 6, "core": 5})
ENTRY_BITS = _ENTRY.size


def console_entry(console: wiring.PureInterface) -> Value:
    return record(
        _ENTRY, byte=console.byte, lane=console.lane, warp=console.warp, core=console.core
    ).as_value()


class PrintRing(wiring.Component):
    """A ring that reading does not change, so that a lost reply loses nothing.

    The GPU waits while it is full. `entry` is the one at the previous cycle's `index`.
    """

    console: In(ConsolePort())
    written: Out(range(CONSOLE_MODULUS))
    taken: In(range(CONSOLE_MODULUS))
    index: In(range(CONSOLE_ENTRIES))
    entry: Out(ENTRY_BITS)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.ram = ram = Ram(ENTRY_BITS, CONSOLE_ENTRIES)
        printing = self.console.valid & self.console.ready
        m.d.sync += self.written.eq(self.written + printing)
        # Resting for a cycle after each byte lets `ready` come from a register.
        m.d.sync += self.console.ready.eq(~printing & (self.written ^ self.taken != CONSOLE_ENTRIES))
        m.d.comb += [
            ram.write_enable.eq(printing),
            ram.write_address.eq(self.written),
            ram.write_data.eq(console_entry(self.console)),
            ram.read_address.eq(self.index),
            self.entry.eq(ram.read_data),
        ]
        return m
