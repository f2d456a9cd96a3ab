"""The last stage of a load: from the banks' words to the lanes' values."""

from typing import Any

from amaranth import Module, Mux
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...config import Config
from ..lanes.ports import Destination, Result
from ..lib.bits import gate
from ..lib.fifo import Fifo
from ..lib.records import record
from .crossbars import LaneReader
from .ports import Loaded

_QUEUE_DEPTH = 16
#: Loads that can be between the cache's look at `room` and the queue.
_UNDER_WAY = 5


class Results(wiring.Component):
    """Gathers each lane's value from what was `loaded`, and keeps it until the register file can take it.

    A `result` is offered from the next cycle. Loads cannot wait, so the cache starts one only if there is
    `room`. With `has_verdict`, every lane gets an SC's `verdict` in place of a word.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({
            "loaded": In(Loaded(config)),
            "has_verdict": In(1),
            "verdict": In(1),
            "result": Out(Result(config)),
            "room": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, loaded, result = self._config, self.loaded, self.result
        layout = data.StructLayout({"destination": Destination(config), "last": 1})
        m.submodules.queue = queue = Fifo(layout, _QUEUE_DEPTH, words=config.threads)
        # An SC's verdict takes the place of an unsigned byte.
        for lane in range(config.threads):
            m.submodules[f"reader{lane}"] = reader = LaneReader(config)
            m.d.comb += [
                *(port.eq(word) for port, word in zip(reader.words, loaded.words, strict=True)),
                reader.position.eq(loaded.tag.positions[lane]),
                reader.size.eq(gate(~self.has_verdict, loaded.tag.size)),
                reader.unsigned.eq(loaded.tag.unsigned | self.has_verdict),
                queue.input_words[lane].eq(reader.value),
                queue.input_words[lane][:8].eq(Mux(self.has_verdict, self.verdict, reader.value)),
                result.data[lane].eq(queue.output_words[lane]),
            ]
        m.d.sync += self.room.eq(queue.level <= _QUEUE_DEPTH - _UNDER_WAY)
        m.d.comb += [
            queue.input.valid.eq(loaded.valid & ~loaded.error),
            queue.input.payload.eq(record(layout, destination=loaded.tag.destination, last=loaded.tag.last)),
            queue.output.ready.eq(result.ready),
            result.valid.eq(queue.output.valid),
            result.destination.eq(queue.output.payload.destination),
            result.last.eq(queue.output.payload.last),
        ]
        return m
