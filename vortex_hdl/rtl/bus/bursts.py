"""Finds the bursts in the GPU's stream of single requests."""

from amaranth import Module, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from ...config import log2
from .relocation import RelocatedPort

LONGEST_BURST = 16


def request_layout(bus_bytes: int) -> data.StructLayout:
    return data.StructLayout({"write": 1, "io": 1, "address": 32, "mask": bus_bytes, "data": 8 * bus_bytes})


def block_bits(bus_bytes: int) -> int:
    """A burst lies within an aligned block of this many address bits, so never crosses a 4 KiB boundary."""
    return log2(min(LONGEST_BURST * bus_bytes, 256))


class BurstFinder(wiring.Component):
    """Holds each request for a cycle, to see whether the next one continues it.

    A request never waits for a successor, so `last` may change until the cycle in which it is taken.
    """

    def __init__(self, bus_bytes: int) -> None:
        self._bus_bytes = bus_bytes
        super().__init__({
            "request": In(RelocatedPort(bus_bytes).members["request"].signature),
            "beats": Out(stream.Signature(request_layout(bus_bytes))),
            "last": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: object) -> Module:
        m = Module()
        request, beats = self.request, self.beats
        held = Signal(request_layout(self._bus_bytes), reset_less=True)
        low, high = log2(self._bus_bytes), block_bits(self._bus_bytes)
        m.d.comb += [request.ready.eq(~beats.valid | beats.ready), beats.payload.eq(held)]
        with m.If(request.ready):
            m.d.sync += beats.valid.eq(request.valid)
            m.d.sync += [held[name].eq(getattr(request, name)) for name, _ in held.shape()]

        same_block = request.address[high:] == held.address[high:]
        adjacent = request.address[low:high] == held.address[low:high] + 1
        same_kind = (request.write == held.write) & (request.io == held.io)
        # A device sees each store on its own.
        may_continue = ~(held.io & held.write)
        m.d.comb += self.last.eq(~(request.valid & may_continue & same_kind & same_block & adjacent))
        return m
