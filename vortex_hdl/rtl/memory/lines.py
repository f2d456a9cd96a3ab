"""A cache's data."""

from typing import Any

from amaranth import Cat, Module, Mux
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, Sizes, log2
from ..lib.bits import gate
from ..lib.ram import Ram
from .ports import FillResponse


class Lines(wiring.Component):
    """Lines by slot, in RAMs that can be written a segment or a beat of the memory port at a time.

    A `store` writes to the segment at `store_address`; in any other cycle a beat of a fill may be written.
    `read_words` are the aligned words at `read_address`, from the cycle after `read` until the next.
    `refused` goes with them if the line's fill met a bus error, so that a prefetch never faults.
    """

    def __init__(self, config: Config, *, read_words: int) -> None:
        self._config = config
        banks = Sizes(config).banks
        slot = In(log2(config.dcache_bytes // config.line_bytes))
        super().__init__({
            "store": In(1), "store_slot": slot, "store_address": In(32), "store_masks": In(4 * banks),
            "store_words": In(32).array(banks),
            "wants_fill": In(1), "fill_slot": slot, "fill": In(FillResponse(config)),
            "read": In(1), "read_slot": slot, "read_address": In(32), "refused": Out(1),
            "read_words": Out(32).array(read_words),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, sizes, fill = self._config, Sizes(self._config), self.fill
        banks, bus_words = sizes.banks, sizes.bus_bytes // 4
        width = max(banks, bus_words)
        slots = config.dcache_bytes // config.line_bytes

        def row(slot: Any, word: Any) -> Any:
            return Cat(word[log2(width) : log2(sizes.line_words)], slot)

        def covers(word: Any, words: int, column: int) -> Any:
            return word[log2(words) : log2(width)] == column // words

        store_word, fill_word = self.store_address[2:], fill.beat << log2(bus_words)
        m.d.comb += fill.ready.eq(self.wants_fill & ~self.store)
        fills = fill.valid & fill.ready
        write_row = Mux(self.store, row(self.store_slot, store_word), row(self.fill_slot, fill_word))
        enables, words = [], []
        for column in range(width):
            masks = self.store_masks.word_select(column % banks, 4)
            stored = gate(self.store & covers(store_word, banks, column), masks)
            enables.append(stored | gate(fills & covers(fill_word, bus_words, column), 0xF))
            words.append(Mux(self.store, self.store_words[column % banks], fill.words[column % bus_words]))

        count = len(self.read_words)
        for index, word in enumerate(self.read_words):
            m.submodules[f"words{index}"] = ram = Ram(
                32, slots * sizes.line_words // count, granularity=8, write_words=width // count
            )
            m.d.comb += [
                ram.write_enable.eq(Cat(enable[:4] for enable in enables[index::count])),
                ram.write_address.eq(write_row),
                ram.write_data.eq(Cat(words[index::count])),
                ram.read_enable.eq(self.read),
                ram.read_address.eq(
                    Cat(self.read_address[2 + log2(count) : log2(config.line_bytes)], self.read_slot)
                ),
                word.eq(ram.read_data),
            ]

        m.submodules.errors = errors = Ram(1, slots)
        m.d.comb += [
            errors.write_enable.eq(fills),
            errors.write_address.eq(self.fill_slot),
            errors.write_data.eq(fill.error),
            errors.read_enable.eq(self.read),
            errors.read_address.eq(self.read_slot),
            self.refused.eq(errors.read_data),
        ]
        return m
