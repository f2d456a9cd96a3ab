"""Tables of bits that are changed only by flipping, and read in several places at once."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from .bits import gate, one_hot, wire
from .ram import Ram

#: A row has four bits, as a word of an FPGA's smallest RAM has.
_COLUMN_BITS = 2
#: While `active`, the `row` becomes zero.
WIPE = data.StructLayout({"row": 4, "active": 1})


def wipe_after_reset(m: Module) -> Any:
    """A WIPE that visits every row once."""
    wipe = Signal(WIPE, init={"active": 1})
    with m.If(wipe.active):
        m.d.sync += [wipe.row.eq(wipe.row + 1), wipe.active.eq(~wipe.row.all())]
    return wipe


class FlipBits(wiring.Component):
    """Up to 64 bits, which are undefined until the `wipe` is over. `flip` inverts the one at `index`.

    `bits` are those at `addresses`, in the same cycle. Each is read from a copy of its own.
    """

    def __init__(self, count: int, reads: int) -> None:
        self._rows = count >> _COLUMN_BITS
        super().__init__({
            "wipe": In(WIPE),
            "flip": In(1),
            "index": In(range(count)),
            "addresses": In(range(count)).array(reads),
            "bits": Out(reads),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        wipe, width = self.wipe, 1 << _COLUMN_BITS
        row, flipped = wire(m, Mux(wipe.active, wipe.row, self.index[_COLUMN_BITS:]), "row"), Signal(width)
        words = []
        for number, address in enumerate([self.index, *self.addresses]):
            m.submodules[f"copy{number}"] = ram = Ram(width, self._rows, asynchronous=True)
            m.d.comb += [
                ram.write_enable.eq(self.flip | wipe.active),
                ram.write_address.eq(row),
                ram.write_data.eq(flipped),
                ram.read_address.eq(address[_COLUMN_BITS:]),
            ]
            words.append(ram.read_data)
        m.d.comb += flipped.eq(gate(~wipe.active, words[0] ^ one_hot(self.index[:_COLUMN_BITS], width)))
        for bit, word, address in zip(self.bits, words[1:], self.addresses, strict=True):
            m.d.comb += bit.eq(word.bit_select(address[:_COLUMN_BITS], 1))
        return m
