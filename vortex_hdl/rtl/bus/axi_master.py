"""The GPU's memory port as an AXI4 master."""

from functools import reduce
from operator import xor
from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...config import log2
from ..lib.fifo import Fifo
from ..lib.records import record
from .bursts import LONGEST_BURST, BurstFinder, block_bits
from .relocation import RelocatedPort

_INCREMENTING = 0b01
#: AxCACHE. Neither kind is buffered, so that a write's response means that it has landed.
_NORMAL_MEMORY, _DEVICE_MEMORY = 0b0010, 0b0000
_BUCKET_BITS = 5
_WRITES_IN_FLIGHT = 16
_READS_IN_FLIGHT = 64

_Burst = data.StructLayout(
    {"write": 1, "io": 1, "address": 32, "length": log2(LONGEST_BURST), "bucket": _BUCKET_BITS}
)


def axi4_signature(bus_bytes: int) -> wiring.Signature:
    address = {
        "id": 1,
        "addr": 32,
        "len": 8,
        "size": 3,
        "burst": 2,
        "lock": 1,
        "cache": 4,
        "prot": 3,
        "qos": 4,
    }
    members = {}
    for channel, flow, back, widths in (
        ("aw", Out, In, address),
        ("w", Out, In, {"data": 8 * bus_bytes, "strb": bus_bytes, "last": 1}),
        ("b", In, Out, {"id": 1, "resp": 2}),
        ("ar", Out, In, address),
        ("r", In, Out, {"id": 1, "data": 8 * bus_bytes, "resp": 2, "last": 1}),
    ):
        members |= {channel + name: flow(width) for name, width in widths.items()}
        members |= {f"{channel}valid": flow(1), f"{channel}ready": back(1)}
    return wiring.Signature(members)


class AxiMaster(wiring.Component):
    """Joins consecutive requests into incrementing bursts, and keeps many of them in flight under one ID.

    AXI does not order reads against writes, and the GPU needs that for any one address. So addresses fall
    into buckets, and a burst waits while one of the other kind may be in flight in its bucket.
    A burst's data are offered from the same cycle as its address, since a slave that has begun to take them
    may serve no reads until the address comes.
    """

    def __init__(self, bus_bytes: int) -> None:
        self._bus_bytes = bus_bytes
        super().__init__({"memory": In(RelocatedPort(bus_bytes)), "bus": Out(axi4_signature(bus_bytes))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        bus, memory, size = self.bus, self.memory, self._bus_bytes
        m.submodules.finder = finder = BurstFinder(size)
        m.submodules.bursts = bursts = Fifo(_Burst, 4)
        # A slave may wait for a burst's address, which is known only after its last beat.
        beat_layout = data.StructLayout({"data": 8 * size, "strobes": size, "last": 1})
        m.submodules.write_data = write_data = Fifo(beat_layout, LONGEST_BURST)
        m.submodules.write_addresses = write_addresses = Fifo(32, _WRITES_IN_FLIGHT)
        wiring.connect(m, wiring.flipped(memory.request), finder.request)

        beat, length = finder.beats.payload, Signal(log2(LONGEST_BURST))
        m.d.comb += finder.beats.ready.eq(bursts.input.ready & write_data.input.ready)
        taking = finder.beats.valid & finder.beats.ready
        with m.If(taking):
            m.d.sync += length.eq(Mux(finder.last, 0, length + 1))
        first_beat = (beat.address[log2(size) : block_bits(size)] - length)[: block_bits(size) - log2(size)]
        m.d.comb += [
            bursts.input.valid.eq(taking & finder.last),
            bursts.input.payload.write.eq(beat.write),
            bursts.input.payload.address.eq(Cat(first_beat, beat.address[block_bits(size) :]) << log2(size)),
            bursts.input.payload.length.eq(length),
            bursts.input.payload.bucket.eq(self._bucket(beat)),
            bursts.input.payload.io.eq(beat.io),
            write_data.input.valid.eq(taking & beat.write),
            write_data.input.payload.eq(
                record(beat_layout, data=beat.data, strobes=beat.mask, last=finder.last)
            ),
        ]
        self._issue(m, bursts.output, write_addresses)
        self._send_data(m, write_data.output, write_addresses.input.valid)

        m.d.comb += [
            memory.response.valid.eq(bus.rvalid),
            memory.response.data.eq(bus.rdata),
            memory.response.error.eq(bus.rresp[1]),
            bus.rready.eq(memory.response.ready),
            bus.bready.eq(1),
            write_addresses.output.ready.eq(bus.bvalid),
        ]
        m.d.sync += memory.write_error.eq(bus.bvalid & bus.bresp[1])
        m.d.sync += memory.write_error_address.eq(write_addresses.output.payload)
        unanswered = Signal(range(2 * _WRITES_IN_FLIGHT))
        m.d.sync += unanswered.eq(unanswered + (bursts.input.valid & beat.write) - bus.bvalid)
        held = finder.beats.valid & beat.write
        m.d.comb += memory.writes_pending.eq(held | unanswered.any() | memory.write_error)
        return m

    def _bucket(self, beat: Any) -> Value:
        """All I/O shares a bucket, since the order of different addresses may matter to a device."""
        block = beat.address[block_bits(self._bus_bytes) :]
        folded = reduce(xor, (block[at : at + _BUCKET_BITS] for at in range(0, len(block), _BUCKET_BITS)))
        return Mux(beat.io, 0, folded)

    def _send_data(self, m: Module, beats: Any, addressing: Value) -> None:
        """Sends the data of each burst for which `addressing` has been high."""
        bus, owed = self.bus, Signal(range(_WRITES_IN_FLIGHT + 1))
        m.d.sync += owed.eq(owed + addressing - (bus.wvalid & bus.wready & bus.wlast))
        m.d.comb += [
            bus.wvalid.eq(beats.valid & owed.any()),
            bus.wdata.eq(beats.payload.data),
            bus.wstrb.eq(beats.payload.strobes),
            bus.wlast.eq(beats.payload.last),
            beats.ready.eq(bus.wready & owed.any()),
        ]

    def _issue(self, m: Module, bursts: Any, write_addresses: Fifo) -> None:
        bus, burst = self.bus, bursts.payload
        reads = Signal(range(_READS_IN_FLIGHT + 1))
        being_read, being_written = Signal(1 << _BUCKET_BITS), Signal(1 << _BUCKET_BITS)
        reading, writing = Signal(), Signal()
        m.d.comb += [bursts.ready.eq(reading | writing), write_addresses.input.valid.eq(writing)]
        m.d.comb += write_addresses.input.payload.eq(burst.address)
        m.d.sync += reads.eq(reads + reading - (bus.rvalid & bus.rready & bus.rlast))

        for channel, issuing, wanted, in_flight, ours, theirs in (
            ("ar", reading, ~burst.write & ~reads[-1], reads.any(), being_read, being_written),
            ("aw", writing, burst.write & write_addresses.input.ready, write_addresses.output.valid,
             being_written, being_read),
        ):  # fmt: skip
            valid, ready, address, length, size, kind, cache = (
                getattr(bus, channel + name)
                for name in ("valid", "ready", "addr", "len", "size", "burst", "cache")
            )
            m.d.comb += [size.eq(log2(self._bus_bytes)), kind.eq(_INCREMENTING)]
            with m.If(~valid | ready):
                m.d.comb += issuing.eq(bursts.valid & wanted & ~theirs.bit_select(burst.bucket, 1))
                m.d.sync += [valid.eq(issuing), address.eq(burst.address), length.eq(burst.length)]
                m.d.sync += cache.eq(Mux(burst.io, _DEVICE_MEMORY, _NORMAL_MEMORY))
            m.d.sync += ours.eq(Mux(in_flight, ours, 0) | Mux(issuing, 1 << burst.bucket, 0))
