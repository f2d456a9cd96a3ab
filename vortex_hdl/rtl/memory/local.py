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
    """Banks of words, interleaved. Each reads and writes rows of its own. A read takes one cycle."""

    def __init__(self, config: Config) -> None:
        self._rows = 1 << row_bits(config)
        banks = Sizes(config).banks
        super().__init__({
            "read": In(1),
            "read_rows": In(row_bits(config)).array(banks),
            "write": In(1),
            "write_rows": In(row_bits(config)).array(banks),
            "masks": In(4 * banks),
            "write_words": In(32).array(banks),
            "read_words": Out(32).array(banks),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        for bank, row in enumerate(self.read_rows):
            m.submodules[f"bank{bank}"] = ram = Ram(32, self._rows, granularity=8)
            m.d.comb += [
                ram.write_enable.eq(gate(self.write, self.masks.word_select(bank, 4))),
                ram.write_address.eq(self.write_rows[bank]),
                ram.write_data.eq(self.write_words[bank]),
                ram.read_enable.eq(self.read),
                ram.read_address.eq(row),
                self.read_words[bank].eq(ram.read_data),
            ]
        return m
