"""Stage R of the load-store unit, in which the RAMs answer."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, Sizes
from ..lib.bits import gate
from .ports import Loaded, LoadTag


class Readout(wiring.Component):
    """Keeps a load's `tag` beside its words. They are `loaded` two cycles after a read of either memory.

    `Atomics` has newer words for some banks of an atomic, and an SC takes its verdict in place of any word.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        banks = Sizes(config).banks
        words = In(32).array(banks)
        super().__init__({
            "reads_lines": In(1), "reads_local": In(1), "tag": In(LoadTag(config)),
            "line_words": words, "refused": In(1), "local_words": words,
            "outdated": In(banks), "earlier": words, "overtaken": In(banks), "written": words,
            "has_verdict": In(1), "failed": In(1),
            "loaded": Out(Loaded(config)), "busy": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        loaded, layout = self.loaded, LoadTag(self._config)
        from_lines, from_local = Signal(), Signal()
        reading = from_lines | from_local
        read_tag, loaded_tag = Signal(layout, reset_less=True), Signal(layout, reset_less=True)
        m.d.sync += [from_lines.eq(self.reads_lines), from_local.eq(self.reads_local), read_tag.eq(self.tag)]
        m.d.sync += [loaded.valid.eq(reading), loaded.error.eq(from_lines & self.refused)]
        with m.If(reading):
            m.d.sync += loaded_tag.eq(read_tag)
        for bank, port in enumerate(loaded.words):
            word = Signal(32, name=f"word{bank}", reset_less=True)
            read = gate(~self.outdated[bank], Mux(from_local, self.local_words[bank], self.line_words[bank]))
            with m.If(self.has_verdict):
                m.d.sync += word.eq(self.failed)
            with m.Elif(reading):
                m.d.sync += word.eq(Mux(self.overtaken[bank], self.written[bank], read | self.earlier[bank]))
            m.d.comb += port.eq(word)
        m.d.comb += [loaded.tag.eq(loaded_tag), self.busy.eq(reading | loaded.valid)]
        return m
