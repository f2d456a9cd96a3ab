"""From lines and segments to the words of the memory port."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, Sizes, log2
from ..lib.bits import gate, index_of, lowest, pick, wire
from ..ports import MemoryPort
from .ports import LinePort


class BusAdapter(wiring.Component):
    """Reads a line as a run of bus words, and writes only those words of a segment that have bytes enabled.

    Requests pass in the same cycle; answers take one.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({"lines": In(LinePort(config)), "bus": Out(MemoryPort(Sizes(config).bus_bytes))})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        self._request(m)
        self._answer(m)
        return m

    def _request(self, m: Module) -> None:
        sizes, offered, bus = Sizes(self._config), self.lines.request, self.bus.request
        request, words = offered.payload, self.lines.words
        bus_bits, line_bits, segment_bits = (
            log2(sizes.bus_bytes),
            log2(self._config.line_bytes),
            2 + log2(sizes.banks),
        )
        bus_words = sizes.bus_bytes // 4

        read_beat = Signal(line_bits - bus_bits)
        if bus_bits >= segment_bits:
            copies = bus_words // sizes.banks
            place = request.address[segment_bits:bus_bits]
            mask = Cat(gate(place == copy, request.mask) for copy in range(copies))
            data, write_address = Cat(words).replicate(copies), request.address[bus_bits:]
            is_last_write, has_bytes = Const(1), request.mask.any()
        else:
            beats = sizes.banks // bus_words
            masks = [request.mask.word_select(beat, sizes.bus_bytes) for beat in range(beats)]
            sent = Signal(beats)
            unsent = wire(m, Cat(part.any() for part in masks) & ~sent, "unsent")
            current = lowest(m, unsent)
            beat = wire(m, index_of(current), "beat")
            mask = pick(beat, masks)
            data = Cat(pick(beat, words[column::bus_words]) for column in range(bus_words))
            write_address = Cat(beat, request.address[segment_bits:])
            is_last_write, has_bytes = unsent == current, unsent.any()
            with m.If(bus.valid & bus.ready & request.write):
                m.d.sync += sent.eq(gate(~is_last_write, sent | current))

        # The write that ends an atomic's lock may have nothing to write.
        is_empty = wire(m, request.write & ~has_bytes, "is_empty")
        word_address = Mux(request.write, write_address, Cat(read_beat, request.address[line_bits:]))
        m.d.comb += [
            bus.valid.eq(offered.valid & ~is_empty),
            bus.write.eq(request.write),
            bus.address.eq(word_address << bus_bits),
            bus.mask.eq(gate(request.write, mask)),
            bus.data.eq(data),
            offered.ready.eq(is_empty | bus.ready & Mux(request.write, is_last_write, read_beat.all())),
        ]
        with m.If(bus.valid & bus.ready & ~request.write):
            m.d.sync += read_beat.eq(read_beat + 1)

    def _answer(self, m: Module) -> None:
        bus, answer = self.bus.response, self.lines.response
        next_beat = Signal.like(answer.beat)
        m.d.comb += [bus.ready.eq(~answer.valid | answer.ready), answer.last.eq(answer.beat.all())]
        with m.If(bus.ready):
            m.d.sync += answer.valid.eq(bus.valid)
        with m.If(bus.ready & bus.valid):
            m.d.sync += [answer.beat.eq(next_beat), next_beat.eq(next_beat + 1)]
            m.d.sync += answer.error.eq(bus.error | answer.error & next_beat.any())
        for index, port in enumerate(answer.words):
            word = Signal(32, reset_less=True)
            with m.If(bus.ready & bus.valid):
                m.d.sync += word.eq(bus.data.word_select(index, 32))
            m.d.comb += port.eq(word)
