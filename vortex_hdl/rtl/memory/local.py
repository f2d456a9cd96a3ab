"""A core's local memory."""

from typing import Any

from amaranth import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, Sizes
from ..lib.bits import gate
from ..lib.ram import Ram
from .ports import row_bits


class LocalMemory(wiring.Component):
    """Banks of words, interleaved, each with its own row in every cycle. A read takes one cycle."""

    def __init__(self, config: Config) -> None:
        self._rows = 1 << row_bits(config)
        banks = Sizes(config).banks
        super().__init__({
            "rows": In(row_bits(config)).array(banks),
            "read": In(1),
            "write": In(1),
            "masks": In(4 * banks),
            "write_words": In(32).array(banks),
            "read_words": Out(32).array(banks),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        for bank, row in enumerate(self.rows):
            m.submodules[f"bank{bank}"] = ram = Ram(32, self._rows, granularity=8)
            m.d.comb += [
                ram.write_enable.eq(gate(self.write, self.masks.word_select(bank, 4))),
                ram.write_address.eq(row),
                ram.write_data.eq(self.write_words[bank]),
                ram.read_enable.eq(self.read),
                ram.read_address.eq(row),
                self.read_words[bank].eq(ram.read_data),
            ]
        return m
