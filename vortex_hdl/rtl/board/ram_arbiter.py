"""Shares a board's RAM between the GPU and the host."""

from amaranth import Module, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from ..lib.fifo import Fifo
from .window_table import mapped_access
from .word_bus import word_bus

READS_IN_FLIGHT = 16


class RamArbiter(wiring.Component):
    """The host goes first, one read at a time, and is served even while the GPU takes no responses.

    An access takes a register on its way. Unless at `full_rate`, that is filled only when it is empty,
    which keeps the RAM's timing from the GPU's, and still matches the two cycles of an SDRAM burst.
    """

    def __init__(self, bus_bytes: int = 4, *, full_rate: bool) -> None:
        self._full_rate, self._result = full_rate, data.StructLayout({"data": 8 * bus_bytes, "error": 1})
        super().__init__({
            "gpu_request": In(stream.Signature(mapped_access(bus_bytes))),
            "gpu_response": Out(stream.Signature(self._result)),
            "host": In(word_bus(bus_bytes)),
            "ram": Out(word_bus(bus_bytes)),
        })  # fmt: skip

    def elaborate(self, platform: object) -> Module:
        m = Module()
        gpu, host, ram = self.gpu_request, self.host.request, self.ram.request
        m.submodules.readers = readers = Fifo(data.StructLayout({"host": 1, "unmapped": 1}), READS_IN_FLIGHT)
        m.submodules.results = results = Fifo(self._result, READS_IN_FLIGHT)
        wiring.connect(m, results.output, wiring.flipped(self.gpu_response))

        # The RAM's responses cannot wait, so a read starts only if there is a place for its result.
        owed = Signal(range(READS_IN_FLIGHT))
        room = ~ram.valid | ram.ready & self._full_rate
        m.d.comb += [host.ready.eq(room), gpu.ready.eq(room & ~host.valid & ~owed.all())]
        gpu_reading = gpu.valid & gpu.ready & ~gpu.payload.access.write
        m.d.sync += owed.eq(owed + gpu_reading - (results.output.valid & results.output.ready))

        with m.If(room):
            m.d.sync += [ram.valid.eq(host.valid | gpu.valid & gpu.ready), ram.payload.eq(gpu.payload.access)]
            with m.If(host.valid):
                m.d.sync += ram.payload.eq(host.payload)
        with m.Elif(ram.ready):
            m.d.sync += ram.valid.eq(0)

        reader, response = readers.output.payload, self.ram.response
        m.d.comb += [
            readers.input.valid.eq(gpu_reading | host.valid & room & ~host.payload.write),
            readers.input.payload.host.eq(host.valid),
            readers.input.payload.unmapped.eq(gpu.payload.unmapped),
            readers.output.ready.eq(response.valid),
            self.host.response.valid.eq(response.valid & reader.host),
            self.host.response.payload.eq(response.payload),
            results.input.valid.eq(response.valid & ~reader.host),
            results.input.payload.data.eq(response.payload),
            results.input.payload.error.eq(reader.unmapped),
        ]
        return m
