"""The data cache, with local memory beside it: stage S of the load-store unit."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out, connect, flipped

from ...config import Config, Sizes
from ..lib.bits import gate, wire
from ..lib.fifo import Fifo
from ..lib.records import record
from ..policy import Replacement
from .lines import Lines
from .local import LocalMemory
from .miss_queue import MissQueue
from .ports import BankedPass, Kind, LinePort, LineRequest, Loaded, LoadTag, Pass, Positions, Snoop
from .readout import Readout
from .tags import Tags

_REQUEST_QUEUE_DEPTH = 8
#: What the cache has just done with a pass.
EVENTS = data.StructLayout(dict.fromkeys(("hit", "miss", "store", "local", "prefetch"), 1))
#: What the pass in stage S is. None is set if there is no pass.
_ROLE = data.StructLayout(
    dict.fromkeys(
        ("global_load", "global_store", "local_load", "local_store", "prefetch", "locks", "clears"), 1
    )
)


class _Parts:
    """The cache's parts, as submodules of `m`, and the signals that its sections share."""

    def __init__(self, m: Module, config: Config, replacement: Replacement | None) -> None:
        banks = Sizes(config).banks
        m.submodules.tags = self.tags = Tags(config, replacement, snoops=config.cores > 1)
        m.submodules.misses = self.misses = MissQueue(config)
        m.submodules.lines = self.lines = Lines(config, read_words=banks)
        m.submodules.local = self.local = LocalMemory(config)
        m.submodules.requests = self.requests = Fifo(
            LineRequest(config), _REQUEST_QUEUE_DEPTH, words=banks, block=True
        )
        m.submodules.readout = self.readout = Readout(config)
        self.role = Signal(_ROLE)
        #: Stage S acts on its pass, if it has one, and is free for the next.
        self.go = Signal()
        #: A load that waited for its line has the RAMs in this cycle.
        self.replaying = Signal()


class DataCache(wiring.Component):
    """Serves one pass a cycle, in order, and goes on past misses. Stores write through and allocate nothing.

    `next_address` is that of the pass offered in the next cycle. A load that hits is `loaded` three cycles
    after it is taken; others follow their fills. Loads go ahead only while there is `room` for their results.
    With several cores, a `snoop`ed store ends the copy of its line, and a fence or a global atomic empties
    the cache, as does `invalidate`. `served` shows each pass as it takes effect.
    """

    def __init__(self, config: Config, replacement: Replacement | None = None) -> None:
        self._config, self._replacement = config, replacement
        super().__init__({
            "next_address": In(32),
            "passes": In(BankedPass(config)),
            "room": In(1),
            "invalidate": In(1),
            "snoop": In(Snoop(config)),
            "loaded": Out(Loaded(config)),
            "served": Out(BankedPass(config)),
            "memory": Out(LinePort(config)),
            "events": Out(EVENTS),
            "waiting": Out(1),
            "busy": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        p = _Parts(m, self._config, self._replacement)
        self._enter(m, p)
        self._decide(m, p)
        self._load(m, p)
        self._store(m, p)
        self._fill_and_replay(m, p)
        self._ask_memory(m, p)
        self._read(m, p)
        m.d.comb += [
            self.events.local.eq((p.role.local_load | p.role.local_store) & p.go),
            self.waiting.eq(p.misses.has_loads | ~p.requests.input.ready | ~p.misses.ready),
            self.busy.eq(
                p.role.as_value().any()
                | p.misses.has_loads
                | p.replaying
                | p.readout.busy
                | p.requests.level.any()
            ),
        ]
        return m

    def _enter(self, m: Module, p: _Parts) -> None:
        """A pass comes from stage L once its tags have been compared."""
        passes, served, tags, is_shared = self.passes, self.served, p.tags, self._config.cores > 1
        kind, is_global = passes.payload.access.kind, ~passes.payload.local
        # An atomic's load must see other cores' stores at once, so it bypasses the cache.
        locks = passes.payload.in_atomic & is_global & (kind == Kind.LOAD) & is_shared
        role = record(
            _ROLE,
            global_load=(kind == Kind.LOAD) & is_global,
            global_store=(kind == Kind.STORE) & is_global,
            local_load=(kind == Kind.LOAD) & ~is_global,
            local_store=(kind == Kind.STORE) & ~is_global,
            prefetch=kind == Kind.PREFETCH,
            locks=locks,
            clears=locks | (kind == Kind.FENCE) & is_shared,
        )
        m.d.comb += [
            passes.ready.eq(p.go & tags.settled),
            tags.next_address.eq(self.next_address),
            tags.address.eq(passes.payload.address),
            tags.cached.eq(~passes.payload.uncached & ~locks),
            tags.advance.eq(p.go),
        ]
        with m.If(p.go):
            m.d.sync += p.role.eq(gate(passes.valid & tags.settled, role.as_value()))
        for port, value, shape in (
            (served.payload, passes.payload, Pass(self._config)),
            (served.positions, passes.positions, Positions(self._config)),
            (served.masks, passes.masks, len(passes.masks)),
            *((port, word, len(word)) for port, word in zip(served.words, passes.words, strict=True)),
            *((port, row, len(row)) for port, row in zip(served.rows, passes.rows, strict=True)),
        ):
            held = Signal(shape, reset_less=True)
            with m.If(p.go & passes.valid):
                m.d.sync += held.eq(value)
            m.d.comb += port.eq(held)

    def _decide(self, m: Module, p: _Parts) -> None:
        """The pass stalls until all that it needs is free, and then tells the tags what it has done."""
        role, tags, has_request_room = p.role, p.tags, p.requests.input.ready
        may_load = ~p.replaying & self.room
        stalled = (
            role.local_load & ~may_load
            | role.global_load & ~(may_load & p.misses.ready & (tags.hit | has_request_room))
            | role.global_store & ~(~p.replaying & has_request_room)
        )
        may_allocate = (role.global_load | role.prefetch) & ~tags.hit
        may_drop = role.global_store & tags.hit & p.misses.occupied
        m.d.comb += [
            p.go.eq(~stalled),
            p.misses.searched.eq(tags.hit_slot),
            tags.may_change.eq(may_allocate | may_drop),
            tags.used.eq((role.global_load | role.global_store) & tags.hit & p.go),
            tags.clear.eq(role.clears | self.invalidate),
        ]
        if self._config.cores > 1:
            connect(m, flipped(self.snoop), tags.snoop)

    def _load(self, m: Module, p: _Parts) -> None:
        """A global load hits, or joins the queue of misses. If its line is absent it asks for it too."""
        role, tags, misses, events = p.role, p.tags, p.misses, self.events
        # Once a pass of a load has had to wait, the rest wait too, so that its last part arrives last.
        behind = Signal()
        deferred = wire(m, ~tags.hit | misses.awaited | behind, "deferred")
        loads = wire(m, role.global_load & p.go, "loads")
        with m.If(loads):
            m.d.sync += behind.eq(deferred & ~self.served.payload.last)
        # A prefetch never stalls: without room it is forgotten.
        prefetches = wire(m, role.prefetch & ~tags.hit & misses.roomy & p.requests.input.ready, "prefetches")
        m.d.comb += [
            events.hit.eq(loads & ~deferred),
            events.miss.eq(loads & deferred),
            events.prefetch.eq(prefetches),
            tags.allocate.eq(loads & ~tags.hit | prefetches),
            misses.push.eq(loads & deferred | prefetches),
            misses.slot.eq(tags.slot),
            misses.fills.eq(~tags.hit),
            misses.loads.eq(role.global_load),
            misses.tag.eq(self._tag()),
        ]

    def _store(self, m: Module, p: _Parts) -> None:
        """A store writes local memory, or else the cache's copy of its line, if there is one."""
        role, tags, lines, local, served = p.role, p.tags, p.lines, p.local, self.served
        stores = wire(m, role.global_store & ~p.replaying & p.requests.input.ready, "stores")
        m.d.comb += [
            self.events.store.eq(stores),
            served.valid.eq(stores | role.local_store),
            local.write.eq(role.local_store),
            local.masks.eq(served.masks),
            lines.store.eq(stores & tags.hit),
            lines.store_slot.eq(tags.hit_slot),
            lines.store_address.eq(served.payload.address),
            # Older loads may still have to read the line as it was, so it is given up rather than written.
            lines.store_masks.eq(gate(~p.misses.in_use, served.masks)),
            tags.drop.eq(stores & tags.hit & p.misses.in_use),
        ]
        for bank, word in enumerate(served.words):
            m.d.comb += [lines.store_words[bank].eq(word), local.write_words[bank].eq(word)]
            m.d.comb += local.rows[bank].eq(served.rows[bank])

    def _fill_and_replay(self, m: Module, p: _Parts) -> None:
        """The oldest miss takes its line from memory. Its load reads it next, while nothing writes."""
        misses, lines = p.misses, p.lines
        connect(m, flipped(self.memory.response), lines.fill)
        m.d.comb += [
            lines.wants_fill.eq(misses.wants_fill & ~p.replaying),
            lines.fill_slot.eq(misses.oldest_slot),
            misses.filled.eq(lines.fill.valid & lines.fill.ready & lines.fill.last),
            misses.replayed.eq(self.room & (misses.wants_replay | misses.filled & misses.oldest_loads)),
        ]
        m.d.sync += p.replaying.eq(misses.replayed)

    def _ask_memory(self, m: Module, p: _Parts) -> None:
        """Reads of lines and global stores leave in one queue, which keeps their order."""
        requests, served = p.requests, self.served
        connect(m, requests.output, flipped(self.memory.request))
        request = record(
            LineRequest(self._config), address=served.payload.address, write=p.role.global_store,
            lock=p.role.locks, mask=served.masks,
        )  # fmt: skip
        m.d.comb += requests.input.valid.eq(p.tags.allocate | p.role.global_store & p.go)
        m.d.comb += requests.input.payload.eq(request)
        for bank, word in enumerate(served.words):
            m.d.comb += requests.input_words[bank].eq(word)
            m.d.comb += self.memory.words[bank].eq(requests.output_words[bank])

    def _read(self, m: Module, p: _Parts) -> None:
        """A replayed load reads the RAMs, or else the load in stage S."""
        role, lines, readout, replayed = p.role, p.lines, p.readout, p.misses.replayed_tag
        replayed_slot = Signal.like(p.tags.slot, reset_less=True)
        m.d.sync += replayed_slot.eq(p.misses.oldest_slot)
        m.d.comb += [
            lines.read.eq(p.replaying | role.global_load),
            lines.read_slot.eq(Mux(p.replaying, replayed_slot, p.tags.hit_slot)),
            lines.read_address.eq(Mux(p.replaying, replayed.address, self.served.payload.address)),
            p.local.read.eq(role.local_load),
            readout.reads_lines.eq(p.replaying | self.events.hit),
            readout.reads_local.eq(role.local_load & p.go),
            readout.tag.eq(Mux(p.replaying, replayed, p.misses.tag)),
            readout.refused.eq(lines.refused),
        ]
        for bank, word in enumerate(lines.read_words):
            m.d.comb += [
                readout.line_words[bank].eq(word),
                readout.local_words[bank].eq(p.local.read_words[bank]),
            ]
        connect(m, readout.loaded, flipped(self.loaded))

    def _tag(self) -> Any:
        payload, access = self.served.payload, self.served.payload.access
        return record(
            LoadTag(self._config), address=payload.address, pc=access.pc, size=access.size,
            destination=access.destination, unsigned=access.unsigned, last=payload.last,
            in_atomic=payload.in_atomic, positions=self.served.positions,
        )  # fmt: skip
