"""The 32-bit bus inside a board's system."""

from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

#: `address` numbers a word, and `mask` is the byte enables of a write.
WordAccess = data.StructLayout({"write": 1, "address": 32, "mask": 4, "data": 32})

#: As the initiator sees it. Accesses take effect in order, and each read has a response that cannot wait.
WordBus = wiring.Signature(
    {"request": Out(stream.Signature(WordAccess)), "response": In(stream.Signature(32, always_ready=True))}
)
