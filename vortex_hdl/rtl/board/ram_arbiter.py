"""Shares a board's RAM between the GPU and the host."""

from amaranth import Module, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from ..lib.fifo import Fifo
from .window_table import MappedAccess
from .word_bus import WordBus

ReadResult = data.StructLayout({"data": 32, "error": 1})

_READS_IN_FLIGHT = 16


class RamArbiter(wiring.Component):
    """The host goes first, one read at a time, and is served even while the GPU takes no responses.

    An access takes a register on its way. Unless the RAM is `always_ready` that is filled only when it is
    empty, which keeps the RAM's timing from the GPU's, and still matches the two cycles of an SDRAM burst.
    """

    gpu_request: In(stream.Signature(MappedAccess))
    gpu_response: Out(stream.Signature(ReadResult))
    host: In(WordBus)
    ram: Out(WordBus)

    def __init__(self, *, always_ready: bool) -> None:
        self._always_ready = always_ready
        super().__init__()

    def elaborate(self, platform: object) -> Module:
        m = Module()
        gpu, host, ram = self.gpu_request, self.host.request, self.ram.request
        m.submodules.readers = readers = Fifo(data.StructLayout({"host": 1, "unmapped": 1}), _READS_IN_FLIGHT)
        m.submodules.results = results = Fifo(ReadResult, _READS_IN_FLIGHT)
        wiring.connect(m, results.output, wiring.flipped(self.gpu_response))

        # The RAM's responses cannot wait, so a read starts only if there is a place for its result.
        owed = Signal(range(_READS_IN_FLIGHT))
        room = ~ram.valid | self._always_ready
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
