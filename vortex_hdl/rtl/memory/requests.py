"""The data cache's way out to memory."""

from typing import Any

from amaranth import Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, Sizes, log2
from ..lib.bits import gate, wire
from ..lib.fifo import Fifo
from ..lib.records import record
from .address import is_uncached
from .ports import LineRequest

_DEPTH = 8
#: Writes that `roomy` has not counted when an atomic looks at it in stage S: it is a cycle old, and two
#: atomics may be ahead.
_UNDER_WAY = 3


class RequestQueue(wiring.Component):
    """Reads of lines and writes of segments, in order. `roomy` says that an atomic will find a place.

    With `store_merging`, a write joins the request before it, if that is a write to the same segment and is
    not about to leave. No store waits for a partner, and none passes another. I/O and locked writes are never
    merged.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        requests, banks = stream.Signature(LineRequest(config)), Sizes(config).banks
        super().__init__({
            "input": In(requests), "input_words": In(32).array(banks),
            "output": Out(requests), "output_words": Out(32).array(banks),
            "roomy": Out(1), "busy": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, banks = self._config, len(self.input_words)
        m.submodules.queue = queue = Fifo(
            LineRequest(config), _DEPTH, words=banks, block=True, amendable=config.store_merging
        )
        wiring.connect(m, queue.output, wiring.flipped(self.output))
        m.d.sync += self.roomy.eq(queue.level < _DEPTH - _UNDER_WAY)
        m.d.comb += [
            queue.input.valid.eq(self.input.valid),
            queue.input.payload.eq(self._merged(m, queue) if config.store_merging else self.input.payload),
            self.input.ready.eq(queue.input.ready),
            self.busy.eq(queue.level.any()),
        ]
        for bank, word in enumerate(self.input_words):
            m.d.comb += [
                queue.input_words[bank].eq(word),
                self.output_words[bank].eq(queue.output_words[bank]),
            ]
        return m

    def _merged(self, m: Module, queue: Fifo) -> Any:
        """The request, with the bytes of the newest one too if it takes that one's place."""
        layout, request, low = LineRequest(self._config), self.input.payload, 2 + log2(len(self.input_words))
        newest, is_open = Signal(layout, reset_less=True), Signal()
        is_plain_write = request.write & ~request.lock
        same_segment = request.address[low:] == newest.address[low:]
        merges = wire(m, is_open & queue.may_amend & is_plain_write & same_segment, "merges")
        merged = record(
            layout, address=request.address, write=request.write, lock=request.lock,
            mask=request.mask | gate(merges, newest.mask),
        )  # fmt: skip
        with m.If(self.input.valid & self.input.ready):
            m.d.sync += [newest.eq(merged), is_open.eq(is_plain_write & ~is_uncached(request.address))]
        m.d.comb += [queue.amends.eq(merges), queue.input_bytes.eq(request.mask)]
        return merged
