"""The data cache, with local memory beside it."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, Sizes
from ..lib.bits import gate, wire
from ..lib.fifo import Fifo
from ..policy import Replacement
from .lines import Lines
from .local import LocalMemory
from .miss_queue import MissQueue
from .ports import BankedPass, Kind, LinePort, LineRequest, Loaded, LoadTag, Pass, Positions
from .tags import Tags

_REQUEST_QUEUE_DEPTH = 8
#: What the cache has just done with a pass.
EVENTS = data.StructLayout(dict.fromkeys(("hit", "miss", "store", "local", "prefetch"), 1))


class DataCache(wiring.Component):
    """Serves one pass a cycle, in order, and goes on past misses. Stores write through and allocate nothing.

    `next_address` is that of the pass offered in the next cycle. A load that hits is `loaded` three cycles
    after it is taken; others follow their fills. Loads go ahead only while there is `room` for their results.
    With several cores, a fence or a global atomic empties the cache, as does `invalidate`.
    `served` shows each pass as it takes effect.
    """

    def __init__(self, config: Config, replacement: Replacement | None = None) -> None:
        self._config, self._replacement = config, replacement
        super().__init__({
            "next_address": In(32),
            "passes": In(BankedPass(config)),
            "room": In(1),
            "invalidate": In(1),
            "loaded": Out(Loaded(config)),
            "served": Out(BankedPass(config)),
            "memory": Out(LinePort(config)),
            "events": Out(EVENTS),
            "waiting": Out(1),
            "busy": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, passes, served = self._config, self.passes, self.served
        m.submodules.tags = tags = Tags(config, self._replacement)
        m.submodules.misses = misses = MissQueue(config)
        m.submodules.lines = lines = Lines(config, read_words=Sizes(config).banks)
        m.submodules.local = local = LocalMemory(config)
        m.submodules.requests = requests = Fifo(
            LineRequest(config), _REQUEST_QUEUE_DEPTH, words=Sizes(config).banks, block=True
        )
        wiring.connect(m, requests.output, wiring.flipped(self.memory.request))
        wiring.connect(m, wiring.flipped(self.memory.response), lines.fill)
        m.d.comb += [
            port.eq(word) for port, word in zip(self.memory.words, requests.output_words, strict=True)
        ]

        # What the pass in the second stage is. A load that must see other cores' stores bypasses the cache.
        kind, is_global = passes.payload.access.kind, ~passes.payload.local
        shared_atomic = passes.payload.in_atomic & is_global & (kind == Kind.LOAD) & (config.cores > 1)
        roles = {
            "global_load": (kind == Kind.LOAD) & is_global,
            "global_store": (kind == Kind.STORE) & is_global,
            "local_load": (kind == Kind.LOAD) & ~is_global,
            "local_store": (kind == Kind.STORE) & ~is_global,
            "prefetch": kind == Kind.PREFETCH,
            "locks": shared_atomic,
            "clears": shared_atomic | (kind == Kind.FENCE) & (config.cores > 1),
        }
        role = Signal(data.StructLayout(dict.fromkeys(roles, 1)))
        stalled, advances = Signal(), Signal()
        m.d.comb += [passes.ready.eq(~stalled & tags.settled), advances.eq(passes.valid & passes.ready)]
        with m.If(~stalled):
            m.d.sync += role.eq(gate(advances, Cat(roles.values())))
        self._hold(m, ~stalled & passes.valid)

        # A waiting load reads its line in the cycle after it leaves the queue, and nothing writes then.
        replaying, replayed_slot = Signal(), Signal.like(tags.slot, reset_less=True)
        m.d.comb += misses.replayed.eq(
            self.room & (misses.wants_replay | misses.filled & misses.oldest_loads)
        )
        m.d.sync += [replaying.eq(misses.replayed), replayed_slot.eq(misses.oldest_slot)]
        load_may_go = ~replaying & self.room
        store_may_go = ~replaying & requests.input.ready
        m.d.comb += stalled.eq(
            role.local_load & ~load_may_go
            | role.global_load & ~(load_may_go & misses.ready & (tags.hit | requests.input.ready))
            | role.global_store & ~store_may_go
        )
        go = ~stalled

        # Once a pass of a load has had to wait, the rest wait too, so that its last part arrives last.
        behind = Signal()
        deferred = wire(m, ~tags.hit | misses.awaited | behind, "deferred")
        with m.If(role.global_load & go):
            m.d.sync += behind.eq(deferred & ~served.payload.last)
        prefetches = role.prefetch & ~tags.hit & misses.roomy & requests.input.ready
        fills = wire(m, role.global_load & ~tags.hit & go | prefetches, "fills")
        # Older loads may still have to read the line as it was, so it is given up rather than written.
        store_hit = wire(m, role.global_store & tags.hit, "store_hit")
        tag = self._tag(m)

        address = served.payload.address
        m.d.comb += [
            served.valid.eq((role.global_store | role.local_store) & go),
            tags.next_address.eq(self.next_address),
            tags.address.eq(passes.payload.address),
            tags.cached.eq(~passes.payload.uncached & ~shared_atomic),
            tags.advance.eq(~stalled),
            tags.may_change.eq((role.global_load | role.prefetch) & ~tags.hit | store_hit & misses.occupied),
            tags.allocate.eq(fills),
            tags.drop.eq(store_hit & misses.in_use & go),
            tags.used.eq((role.global_load | role.global_store) & tags.hit & go),
            tags.clear.eq(role.clears | self.invalidate),
            misses.slot.eq(tags.slot),
            misses.searched.eq(tags.hit_slot),
            misses.push.eq(fills | role.global_load & deferred & go),
            misses.fills.eq(~tags.hit),
            misses.loads.eq(role.global_load),
            misses.tag.eq(tag),
            misses.filled.eq(lines.fill.valid & lines.fill.ready & lines.fill.last),
            requests.input.valid.eq(fills | role.global_store & go),
            requests.input.payload.eq(Cat(address, role.global_store, role.locks, served.masks)),
            lines.store.eq(store_hit & store_may_go),
            lines.store_slot.eq(tags.hit_slot),
            lines.store_address.eq(address),
            lines.store_masks.eq(gate(~misses.in_use, served.masks)),
            lines.wants_fill.eq(misses.wants_fill & ~replaying),
            lines.fill_slot.eq(misses.oldest_slot),
            lines.read.eq(replaying | role.global_load),
            lines.read_slot.eq(Mux(replaying, replayed_slot, tags.hit_slot)),
            lines.read_address.eq(Mux(replaying, misses.replayed_tag.address, address)),
            local.read.eq(role.local_load),
            local.write.eq(role.local_store),
            local.masks.eq(served.masks),
        ]
        for bank, word in enumerate(served.words):
            m.d.comb += [port.eq(word) for port in (requests.input_words[bank], lines.store_words[bank])]
            m.d.comb += [local.write_words[bank].eq(word), local.rows[bank].eq(served.rows[bank])]

        hits = wire(m, role.global_load & ~deferred & go, "hits")
        reads = Cat(replaying | hits, role.local_load & go)
        reading = self._deliver(m, lines, local, reads, Mux(replaying, misses.replayed_tag, tag))

        m.d.comb += [
            self.events.hit.eq(hits),
            self.events.miss.eq(role.global_load & deferred & go),
            self.events.store.eq(role.global_store & go),
            self.events.local.eq((role.local_load | role.local_store) & go),
            self.events.prefetch.eq(prefetches),
            self.waiting.eq(misses.has_loads | ~requests.input.ready | ~misses.ready),
            self.busy.eq(
                role.as_value().any() | misses.has_loads | replaying | reading | requests.level.any()
            ),
        ]
        return m

    def _hold(self, m: Module, enable: Any) -> None:
        """The registers of the second stage, which `served` shows."""
        passes, served = self.passes, self.served
        pairs = [
            (served.payload, passes.payload, Pass(self._config)),
            (served.positions, passes.positions, Positions(self._config)),
            (served.masks, passes.masks, len(passes.masks)),
            *((port, word, len(word)) for port, word in zip(served.words, passes.words, strict=True)),
            *((port, row, len(row)) for port, row in zip(served.rows, passes.rows, strict=True)),
        ]
        for port, value, shape in pairs:
            held = Signal(shape, reset_less=True)
            with m.If(enable):
                m.d.sync += held.eq(value)
            m.d.comb += port.eq(held)

    def _tag(self, m: Module) -> Any:
        payload, access = self.served.payload, self.served.payload.access
        tag = Signal(LoadTag(self._config))
        m.d.comb += [
            tag.address.eq(payload.address),
            tag.pc.eq(access.pc),
            tag.size.eq(access.size),
            tag.destination.eq(access.destination),
            tag.unsigned.eq(access.unsigned),
            tag.last.eq(payload.last),
            tag.in_atomic.eq(payload.in_atomic),
            tag.positions.eq(self.served.positions),
        ]
        return tag

    def _deliver(self, m: Module, lines: Lines, local: LocalMemory, reads: Any, tag: Any) -> Any:
        """The two stages in which the RAMs answer. Returns whether they hold a load.

        Bit 0 of `reads` starts a read of the lines, and bit 1 one of local memory.
        """
        loaded, layout = self.loaded, LoadTag(self._config)
        source = Signal(2)
        reading, from_local = source.any(), source[1]
        read_tag, loaded_tag = Signal(layout, reset_less=True), Signal(layout, reset_less=True)
        m.d.sync += [source.eq(reads), read_tag.eq(tag), loaded.valid.eq(reading)]
        m.d.sync += loaded.error.eq(source[0] & lines.refused)
        m.d.comb += loaded.tag.eq(loaded_tag)
        with m.If(reading):
            m.d.sync += loaded_tag.eq(read_tag)
        for port, near, far in zip(loaded.words, local.read_words, lines.read_words, strict=True):
            word = Signal(32, reset_less=True)
            with m.If(reading):
                m.d.sync += word.eq(Mux(from_local, near, far))
            m.d.comb += port.eq(word)
        return reading | loaded.valid
