"""The optional second-level cache, which all cores share."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, Sizes, log2
from ..lib.bits import gate, wire
from ..lib.fifo import Fifo
from ..lib.records import record
from ..probes import L2_EVENTS
from .address import is_uncached
from .keeper import lend_for_evictions
from .lines import Lines
from .miss_queue import MissQueue
from .ports import LinePort, LineRequest
from .tags import Tags

_REQUEST_QUEUE_DEPTH = 4
_MOST_READS = 64


class SharedCache(wiring.Component):
    """A write-through cache made of the data cache's parts. It takes a request a cycle and answers in order.

    A read that hits, with none ahead of it, is answered after 4 cycles. Lines in the I/O ranges are never
    kept. `writing` says that requests have yet to reach `memory`. `events` show a request as it takes effect.
    """

    def __init__(self, config: Config, keeping: Any = None) -> None:
        self._keeping = keeping
        reads = min(config.cores * config.miss_queue_depth, _MOST_READS)
        self._config = config.replace(
            dcache_bytes=config.l2_bytes, dcache_ways=config.l2_ways, miss_queue_depth=reads
        )
        super().__init__({
            "clients": In(LinePort(config)),
            "memory": Out(LinePort(config)),
            "writing": Out(1),
            "events": Out(L2_EVENTS),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, sizes, clients = self._config, Sizes(self._config), self.clients
        m.submodules.tags = tags = Tags(config, keeping=self._keeping)
        m.submodules.reads = reads = MissQueue(config)
        m.submodules.lines = lines = Lines(config, read_words=sizes.bus_bytes // 4)
        m.submodules.requests = requests = Fifo(LineRequest(config), _REQUEST_QUEUE_DEPTH, words=sizes.banks)
        wiring.connect(m, requests.output, wiring.flipped(self.memory.request))
        wiring.connect(m, wiring.flipped(self.memory.response), lines.fill)

        # A request is looked up in the first stage, and takes effect in the second.
        first_valid, second_valid = Signal(), Signal()
        first, second = (
            Signal(LineRequest(config), name=name, reset_less=True) for name in ("first", "second")
        )
        go = wire(m, requests.input.ready & reads.ready, "go")
        second_free = wire(m, ~second_valid | go, "second_free")
        first_free = wire(m, ~first_valid | second_free & tags.settled, "first_free")
        with m.If(first_free):
            m.d.sync += [first_valid.eq(clients.request.valid), first.eq(clients.request.payload)]
        with m.If(second_free):
            m.d.sync += [second_valid.eq(first_valid & tags.settled), second.eq(first)]
        for bank, word in enumerate(clients.words):
            first_word, second_word = Signal(32, reset_less=True), Signal(32, reset_less=True)
            with m.If(first_free):
                m.d.sync += first_word.eq(word)
            with m.If(second_free):
                m.d.sync += second_word.eq(first_word)
            m.d.comb += [
                requests.input_words[bank].eq(second_word),
                lines.store_words[bank].eq(second_word),
                self.memory.words[bank].eq(requests.output_words[bank]),
            ]

        is_read, is_write = second_valid & ~second.write, second_valid & second.write
        m.d.comb += [
            clients.request.ready.eq(first_free),
            tags.next_address.eq(Mux(first_free, clients.request.payload.address, first.address)),
            tags.address.eq(first.address),
            tags.cached.eq(~is_uncached(first.address)),
            tags.advance.eq(second_free),
            tags.would_allocate.eq(is_read & ~tags.hit),
            tags.may_drop.eq(is_write & tags.hit),
            tags.allocate.eq(is_read & ~tags.hit & go),
            tags.drop.eq(is_write & tags.hit & reads.in_use & go),
            tags.used.eq(second_valid & tags.hit & go),
            reads.slot.eq(tags.slot),
            reads.searched.eq(tags.hit_slot),
            reads.push.eq(is_read & go),
            reads.fills.eq(~tags.hit),
            reads.loads.eq(1),
            reads.filled.eq(lines.fill.valid & lines.fill.ready & lines.fill.last),
            requests.input.valid.eq((is_write | is_read & ~tags.hit) & go),
            requests.input.payload.eq(second),
            lines.store.eq(is_write & tags.hit & go),
            lines.store_slot.eq(tags.hit_slot),
            lines.store_address.eq(second.address),
            lines.store_masks.eq(gate(~reads.in_use, second.mask)),
            lines.wants_fill.eq(reads.wants_fill),
            lines.fill_slot.eq(reads.oldest_slot),
            self.writing.eq(first_valid | second_valid | requests.output.valid),
        ]
        events = record(L2_EVENTS, hits=is_read & tags.hit, misses=is_read & ~tags.hit, stores=is_write)
        m.d.comb += self.events.eq(gate(go, events.as_value()))

        answer, beat = clients.response, Signal.like(clients.response.beat)
        with m.If(~answer.valid | answer.ready):
            m.d.comb += lines.read.eq(reads.wants_replay)
            m.d.sync += [
                answer.valid.eq(reads.wants_replay),
                answer.beat.eq(beat),
                beat.eq(beat + lines.read),
            ]
        m.d.comb += [
            lines.read_slot.eq(reads.oldest_slot),
            lines.read_address.eq(beat << log2(sizes.bus_bytes)),
            reads.replayed.eq(lines.read & beat.all()),
            answer.last.eq(answer.beat.all()),
            answer.error.eq(lines.refused),
            *(port.eq(word) for port, word in zip(answer.words, lines.read_words, strict=True)),
        ]
        if self._keeping:
            lend_for_evictions(m, tags, self._keeping)
        return m
