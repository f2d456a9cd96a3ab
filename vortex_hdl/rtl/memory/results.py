"""The last stage of a load: from the banks' words to the lanes' values."""

from typing import Any

from amaranth import Module, Mux
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...config import Config
from ..lanes.ports import Destination, Result
from ..lib.bits import wire
from ..lib.fifo import Fifo
from ..lib.records import record
from .crossbars import LaneReader
from .ports import Loaded

_QUEUE_DEPTH = 16
#: Loads that can be between the cache's look at `room` and the queue.
_UNDER_WAY = 5


class Results(wiring.Component):
    """Gathers each lane's value from what was `loaded`, and keeps it until the register file can take it.

    A `result` is offered in that same cycle, if none is waiting. Its data follow in the cycle after it is
    taken, which is when the register file writes. Loads cannot wait, so the cache starts one only if there
    is `room`.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({"loaded": In(Loaded(config)), "result": Out(Result(config)), "room": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, loaded, result = self._config, self.loaded, self.result
        layout = data.StructLayout({"destination": Destination(config), "last": 1})
        arriving = record(layout, destination=loaded.tag.destination, last=loaded.tag.last)
        arrives = wire(m, loaded.valid & ~loaded.error, "arrives")

        # An offer is queued only if it must wait. Its values always are, until a cycle after it is taken.
        m.submodules.offers = offers = Fifo(layout, _QUEUE_DEPTH)
        m.submodules.values = values = Fifo(1, _QUEUE_DEPTH, words=config.threads)
        offered = layout(wire(m, Mux(offers.output.valid, offers.output.payload, arriving), "offered"))
        m.d.comb += [
            offers.input.valid.eq(arrives & (offers.output.valid | ~result.ready)),
            offers.input.payload.eq(arriving),
            offers.output.ready.eq(result.ready),
            result.valid.eq(offers.output.valid | arrives),
            result.destination.eq(offered.destination),
            result.last.eq(offered.last),
            values.input.valid.eq(arrives),
        ]
        m.d.sync += values.output.ready.eq(result.valid & result.ready)
        m.d.sync += self.room.eq(values.level <= _QUEUE_DEPTH - _UNDER_WAY)

        for lane in range(config.threads):
            m.submodules[f"reader{lane}"] = reader = LaneReader(config)
            m.d.comb += [
                *(port.eq(word) for port, word in zip(reader.words, loaded.words, strict=True)),
                reader.position.eq(loaded.tag.positions[lane]),
                reader.size.eq(loaded.tag.size),
                reader.unsigned.eq(loaded.tag.unsigned),
                values.input_words[lane].eq(reader.value),
                result.data[lane].eq(values.output_words[lane]),
            ]
        return m
