"""Stage R of the load-store unit, in which the RAMs answer."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, Sizes
from .ports import Loaded, LoadTag


class Readout(wiring.Component):
    """Keeps a load's `tag` beside its words. They are `loaded` two cycles after a read of either memory."""

    def __init__(self, config: Config) -> None:
        self._config = config
        words = In(32).array(Sizes(config).banks)
        super().__init__({
            "reads_lines": In(1), "reads_local": In(1), "tag": In(LoadTag(config)),
            "line_words": words, "refused": In(1), "local_words": words,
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
        for port, near, far in zip(loaded.words, self.local_words, self.line_words, strict=True):
            word = Signal(32, reset_less=True)
            with m.If(reading):
                m.d.sync += word.eq(Mux(from_local, near, far))
            m.d.comb += port.eq(word)
        m.d.comb += [loaded.tag.eq(loaded_tag), self.busy.eq(reading | loaded.valid)]
        return m
