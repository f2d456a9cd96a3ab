"""The bus inside a board's system. It is 32 bits wide, but on the way to a wider RAM."""

from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out


def word_access(bus_bytes: int) -> data.StructLayout:
    """`address` numbers a 32-bit word at any width, and `mask` is the byte enables of a write."""
    return data.StructLayout({"write": 1, "address": 32, "mask": bus_bytes, "data": 8 * bus_bytes})


def word_bus(bus_bytes: int) -> wiring.Signature:
    """As the initiator sees it. Accesses take effect in order, and a read's response cannot wait."""
    request = stream.Signature(word_access(bus_bytes))
    response = stream.Signature(8 * bus_bytes, always_ready=True)
    return wiring.Signature({"request": Out(request), "response": In(response)})


WordAccess, WordBus = word_access(4), word_bus(4)
