"""Sharing the memory port among the caches."""

from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, log2
from ..lib.bits import above, gate, index_of, next_in_turn, select, wire
from ..lib.fifo import Fifo
from .ports import FillPort, LinePort, LineRequest, Snoop

_MOST_READS = 256


class MemoryArbiter(wiring.Component):
    """Takes one request a cycle from the caches, in turn, and hands each answer to the cache that asked.

    A request is offered to `memory` in the cycle after it is taken, when a write also shows on `snoop`.
    This is where the cores meet: the order here is the order of global memory, and a locked read shuts out
    the others until its client has written. `reading` says that reads are still unanswered.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({
            "data": In(LinePort(config)).array(config.cores),
            "instructions": In(FillPort(config)).array(config.cores),
            "memory": Out(LinePort(config)),
            "snoop": Out(Snoop(config)),
            "reading": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, memory = self._config, self.memory
        clients = [*self.data, *self.instructions]
        reads = min(2 * config.cores * max(config.miss_queue_depth, 4), _MOST_READS)
        m.submodules.askers = askers = Fifo(log2(len(clients)), reads)

        preferred, shut_out = Signal(len(clients)), Signal(len(clients))
        # A write may go ahead when no more reads can, since it may be the one that ends a lock.
        writing = Cat(client.request.payload.write for client in self.data)
        asking = Cat(client.request.valid for client in clients) & ~shut_out
        chosen = next_in_turn(
            m, wire(m, asking & (gate(askers.input.ready, -1) | writing), "asking"), preferred
        )
        later = above(m, chosen)
        is_free = wire(m, ~memory.request.valid | memory.request.ready, "is_free")
        m.d.comb += [client.request.ready.eq(is_free & chosen[index]) for index, client in enumerate(clients)]

        layout = LineRequest(config)
        request = layout(wire(m, select(chosen, [client.request.payload for client in clients]), "request"))
        held = Signal(layout, reset_less=True)
        takes = wire(m, is_free & chosen.any(), "takes")
        m.d.sync += self.snoop.valid.eq(takes & request.write)
        with m.If(is_free):
            m.d.sync += memory.request.valid.eq(chosen.any())
        with m.If(takes):
            m.d.sync += held.eq(request)
            # Writes that pass waiting reads take no turn, or one reader would get every free place.
            with m.If(askers.input.ready):
                m.d.sync += preferred.eq(later)
            if config.cores > 1:
                with m.If(request.lock | request.write):
                    m.d.sync += shut_out.eq(gate(request.lock, ~chosen))
        for bank, port in enumerate(memory.words):
            word = Signal(32, reset_less=True)
            choices = [client.words[bank] for client in self.data]
            with m.If(takes):
                m.d.sync += word.eq(select(chosen, choices) if config.cores > 1 else choices[0])
            m.d.comb += port.eq(word)

        response = memory.response
        m.d.comb += [
            memory.request.payload.eq(held),
            self.snoop.address.eq(held.address),
            self.snoop.mask.eq(held.mask),
            askers.input.valid.eq(takes & ~request.write),
            askers.input.payload.eq(index_of(chosen)),
            askers.output.ready.eq(response.valid & response.ready & response.last),
            response.ready.eq(
                askers.output.valid
                & Cat(client.response.ready for client in clients).bit_select(askers.output.payload, 1)
            ),
            self.reading.eq(askers.output.valid),
        ]
        for index, client in enumerate(clients):
            answer = client.response
            m.d.comb += [
                answer.valid.eq(response.valid & (askers.output.payload == index)),
                answer.beat.eq(response.beat),
                answer.last.eq(response.last),
                answer.error.eq(response.error),
                *(port.eq(word) for port, word in zip(answer.words, response.words, strict=True)),
            ]
        return m
