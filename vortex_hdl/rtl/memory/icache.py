"""The instruction cache."""

from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, Sizes, log2
from ..lib.bits import wire
from ..lib.cleared_ram import ValidBits
from ..lib.ram import Ram
from .ports import FillPort


class InstructionCache(wiring.Component):
    """A direct-mapped cache that goes on answering while it fills. Addresses count words.

    `word`, `hit` and `error` answer `address` two cycles later. `fill`, while `can_fill`, fetches the line
    of `fill_address` and the next few. `filled` marks the arrival of each. A line that met a bus error is
    kept with that mark, so that only executing it is a fault.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({
            "address": In(30),
            "word": Out(32),
            "hit": Out(1),
            "error": Out(1),
            "fill": In(1),
            "fill_address": In(30),
            "can_fill": Out(1),
            "filling": Out(1),
            "filled": Out(1),
            "memory": Out(FillPort(config)),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, sizes = self._config, Sizes(self._config)
        lines = config.icache_bytes // config.line_bytes
        offset_bits, index_bits = log2(sizes.line_words), log2(lines)
        bus_words = sizes.bus_bytes // 4
        request, response = self.memory.request, self.memory.response

        group = min(config.icache_prefetch_lines + 1, lines)
        requested_line = Signal(30 - offset_bits, reset_less=True)
        arriving_line = Signal(30 - offset_bits, reset_less=True)
        to_request, to_arrive = Signal(range(group + 1)), Signal(range(group + 1))
        # A lookup that began before the last write may miss a line that is there by now.
        just_filled = Signal(2)
        m.d.sync += just_filled.eq(just_filled << 1 | self.filled)
        m.d.comb += [
            self.filling.eq(to_arrive.any()),
            self.can_fill.eq(~self.filling & ~just_filled.any()),
            self.filled.eq(response.valid & response.last),
            request.valid.eq(to_request.any()),
            request.payload.eq(requested_line << log2(config.line_bytes)),
            response.ready.eq(1),
        ]
        with m.If(self.fill):
            line = self.fill_address[offset_bits:]
            m.d.sync += [requested_line.eq(line), arriving_line.eq(line)]
            m.d.sync += [to_request.eq(group), to_arrive.eq(group)]
        with m.If(request.valid & request.ready):
            m.d.sync += [requested_line.eq(requested_line + 1), to_request.eq(to_request - 1)]
        with m.If(self.filled):
            m.d.sync += [arriving_line.eq(arriving_line + 1), to_arrive.eq(to_arrive - 1)]

        entry = data.StructLayout({"tag": 30 - offset_bits - index_bits, "error": 1})
        m.submodules.tags = tags = Ram(entry, lines)
        m.submodules.valid = valid = ValidBits(lines)
        f0_index = self.address[offset_bits:][:index_bits]
        written_index = arriving_line[:index_bits]
        f1_address, f1_collided = Signal(30, reset_less=True), Signal()
        m.d.sync += [
            f1_address.eq(self.address),
            f1_collided.eq(response.valid & (f0_index == written_index)),
        ]
        m.d.comb += [
            tags.write_enable.eq(self.filled),
            tags.write_address.eq(written_index),
            tags.write_data.eq(Cat(arriving_line[index_bits:], response.error)),
            tags.read_address.eq(f0_index),
            valid.write_enable.eq(response.valid),
            valid.write_address.eq(written_index),
            valid.write_data.eq(response.last),
            valid.read_address.eq(f1_address[offset_bits:][:index_bits]),
        ]

        m.submodules.words = words = Ram(32, lines * sizes.line_words, write_words=bus_words)
        m.d.comb += [
            words.write_enable.eq(response.valid),
            words.write_address.eq(Cat(response.beat, written_index)),
            words.write_data.eq(Cat(response.words)),
            words.read_address.eq(self.address),
        ]

        word, error = Signal(32, reset_less=True), Signal(reset_less=True)
        matches = wire(m, tags.read_data.tag == f1_address[offset_bits + index_bits :], "matches")
        m.d.sync += [
            word.eq(words.read_data),
            error.eq(tags.read_data.error),
            self.hit.eq(valid.read_data & ~f1_collided & matches),
        ]
        m.d.comb += [self.word.eq(word), self.error.eq(error)]
        return m
