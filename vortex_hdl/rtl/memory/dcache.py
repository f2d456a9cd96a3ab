"""The data cache, with local memory beside it: stage S of the load-store unit."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out, connect, flipped

from ...config import Config, Sizes
from ...isa.instructions import AtomicOp
from ..lib.bits import gate, is_one_of, wire
from ..lib.records import record
from ..policy import Replacement
from ..probes import PassKind, PassProbe
from .atomics import Atomics
from .keeper import lend_for_evictions
from .lines import Lines
from .local import LocalMemory
from .miss_queue import MissQueue
from .ports import BankedPass, Kind, LinePort, LineRequest, Loaded, LoadTag, Pass, Positions, Snoop, Write
from .readout import Readout
from .requests import RequestQueue
from .reservations import Reservations
from .tags import Tags

#: What the cache has just done with a pass.
EVENTS = data.StructLayout(dict.fromkeys(("hit", "miss", "store", "local", "prefetch"), 1))
#: What the pass in stage S is. None is set if there is no pass. `reserves` marks the atomics LR and SC.
_ROLE = data.StructLayout(dict.fromkeys((
    "global_load", "global_store", "global_atomic", "local_load", "local_store", "local_atomic", "reserves",
    "prefetch", "fence",
), 1))  # fmt: skip


class _Parts:
    """The cache's parts, as submodules of `m`, and the signals that its sections share."""

    def __init__(self, m: Module, config: Config, replacement: Replacement | None, keeping: Any) -> None:
        m.submodules.tags = self.tags = Tags(config, replacement, snoops=config.cores > 1, keeping=keeping)
        m.submodules.misses = self.misses = MissQueue(config)
        m.submodules.lines = self.lines = Lines(config, read_words=Sizes(config).banks)
        m.submodules.local = self.local = LocalMemory(config)
        m.submodules.requests = self.requests = RequestQueue(config)
        m.submodules.readout = self.readout = Readout(config)
        m.submodules.atomics = self.atomics = Atomics(config)
        m.submodules.reservations = self.reservations = Reservations(config)
        #: The pass in stage S.
        self.served = BankedPass(config).create(path=("served",))
        self.role = Signal(_ROLE)
        #: It takes effect now, as one of these.
        self.loads, self.stores, self.updates = Signal(), Signal(), Signal()
        #: It has taken effect, if there is one, and the stage is free for the next.
        self.go = Signal()
        #: An atomic must read its line from memory first, and now asks for it.
        self.needs_line, self.fetches = Signal(), Signal()
        #: A load that waited for its line has the RAMs in this cycle.
        self.replaying = Signal()


class DataCache(wiring.Component):
    """Serves one pass a cycle, in order, and goes on past misses. Stores write through and allocate nothing.

    `next_address` is that of the pass offered in the next cycle. A load that hits is `loaded` three cycles
    after it is taken; others follow their fills. Loads go ahead only while there is `room` for their results.
    With several cores, a `snoop`ed store ends the copy of its line, and a fence empties the cache, as does
    `invalidate`. `probe` shows each pass as it takes effect. A prefetch is worth making while it is `roomy`.
    Memory is `saturated` while requests pile up before it.
    """

    def __init__(self, config: Config, replacement: Replacement | None = None, keeping: Any = None) -> None:
        self._config, self._replacement, self._keeping = config, replacement, keeping
        super().__init__({
            "next_address": In(32),
            "passes": In(BankedPass(config)),
            "room": In(1),
            "invalidate": In(1),
            "snoop": In(Snoop(config)),
            "loaded": Out(Loaded(config)),
            "probe": Out(PassProbe()),
            "roomy": Out(1),
            "saturated": Out(1),
            "memory": Out(LinePort(config)),
            "events": Out(EVENTS),
            "waiting": Out(1),
            "busy": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        p = _Parts(m, self._config, self._replacement, self._keeping)
        self._enter(m, p)
        self._decide(m, p)
        self._prepare_atomic(m, p)
        self._miss(m, p)
        self._fill_and_replay(m, p)
        self._read(m, p)
        write = self._choose_write(m, p)
        self._write(m, p, write)
        self._ask_memory(m, p, write)
        self._report(m, p)
        if self._config.cores > 1:
            connect(m, flipped(self.snoop), p.tags.snoop, p.reservations.snoop)
        if self._keeping:
            lend_for_evictions(m, p.tags, self._keeping)
        return m

    def _enter(self, m: Module, p: _Parts) -> None:
        """A pass comes from stage L once its tags have been compared."""
        passes, served, tags = self.passes, p.served, p.tags
        access, is_local = passes.payload.access, passes.payload.local
        kinds = {kind: access.kind == kind for kind in Kind}
        role = record(
            _ROLE,
            global_load=kinds[Kind.LOAD] & ~is_local,
            global_store=kinds[Kind.STORE] & ~is_local,
            global_atomic=kinds[Kind.ATOMIC] & ~is_local,
            local_load=kinds[Kind.LOAD] & is_local,
            local_store=kinds[Kind.STORE] & is_local,
            local_atomic=kinds[Kind.ATOMIC] & is_local,
            reserves=kinds[Kind.ATOMIC] & is_one_of(access.atomic, AtomicOp.LR, AtomicOp.SC),
            prefetch=kinds[Kind.PREFETCH],
            fence=kinds[Kind.FENCE],
        )
        m.d.comb += [
            passes.ready.eq(p.go & tags.settled),
            tags.next_address.eq(self.next_address),
            tags.address.eq(passes.payload.address),
            tags.cached.eq(~passes.payload.uncached),
            tags.advance.eq(p.go),
        ]
        with m.If(p.go):
            enters = passes.valid & tags.settled
            m.d.sync += [served.valid.eq(enters), p.role.eq(gate(enters, role.as_value()))]
        for port, value, shape in (
            (served.payload, passes.payload, Pass(self._config)),
            (served.positions, passes.positions, Positions(self._config)),
            (served.masks, passes.masks, len(passes.masks)),
            (served.comparand, passes.comparand, 32),
            *((port, word, len(word)) for port, word in zip(served.words, passes.words, strict=True)),
            *((port, row, len(row)) for port, row in zip(served.rows, passes.rows, strict=True)),
        ):
            held = Signal(shape, reset_less=True)
            with m.If(p.go & passes.valid):
                m.d.sync += held.eq(value)
            m.d.comb += port.eq(held)

    def _decide(self, m: Module, p: _Parts) -> None:
        """The pass stalls until all that it needs is free. A prefetch or a fence never stalls."""
        role, tags, misses, atomics = p.role, p.tags, p.misses, p.atomics
        has_request_room = p.requests.input.ready
        may_read = ~p.replaying & self.room
        # An atomic writes two cycles after this stage, so what could see or disturb that write waits.
        no_atomics = ~atomics.in_local & ~atomics.in_global
        may_load_line = ~atomics.in_global & misses.ready & (tags.hit | has_request_room)
        # Searching the misses takes too long to decide a stall, so an atomic goes by the last cycle's search.
        line_was_idle = Signal()
        m.d.sync += line_was_idle.eq(~p.go & ~p.needs_line & ~misses.in_use)
        may_update_line = ~p.needs_line & (~misses.occupied | line_was_idle) & p.requests.roomy
        m.d.comb += [
            p.loads.eq(may_read & (role.local_load & ~atomics.in_local | role.global_load & may_load_line)),
            p.stores.eq(
                no_atomics & (role.local_store | role.global_store & ~p.replaying & has_request_room)
            ),
            p.updates.eq(
                may_read
                & (no_atomics | ~role.reserves)
                & (role.local_atomic | role.global_atomic & may_update_line)
            ),
            p.go.eq(p.loads | p.stores | p.updates | role.prefetch | role.fence | ~p.served.valid),
        ]

        m.d.comb += [
            misses.searched.eq(tags.hit_slot),
            tags.may_drop.eq(role.global_store & tags.hit & misses.occupied),
            tags.used.eq((role.global_load | role.global_store | role.global_atomic) & tags.hit & p.go),
            tags.clear.eq(role.fence & (self._config.cores > 1) | self.invalidate),
        ]

    def _prepare_atomic(self, m: Module, p: _Parts) -> None:
        """A global atomic stays in this stage until the cache has its line.

        With several cores its first pass always reads memory, and so locks the others out until its last
        has written. By then their earlier stores have all been snooped, so its later passes may hit.
        """
        role, atomic, is_unlocked = p.role, p.served.payload, Signal(init=self._config.cores > 1)
        if self._config.cores > 1:
            with m.If(p.fetches | role.global_atomic & p.updates):
                m.d.sync += is_unlocked.eq(p.updates & ~atomic.keeps_lock)
        m.d.comb += [
            p.needs_line.eq(role.global_atomic & (~p.tags.hit | is_unlocked)),
            p.fetches.eq(p.needs_line & ~p.atomics.in_global & p.misses.ready & p.requests.input.ready),
            p.atomics.starts.eq(p.updates),
            p.atomics.slot.eq(p.tags.hit_slot),
            p.reservations.starts.eq(p.updates),
            p.reservations.atomic.eq(atomic),
        ]
        connect(m, p.served, p.atomics.served)

    def _miss(self, m: Module, p: _Parts) -> None:
        """A global load hits, or joins the queue of misses. A line that is absent is asked for."""
        role, tags, misses, events = p.role, p.tags, p.misses, self.events
        # Once a pass of a load has had to wait, the rest wait too, so that its last part arrives last.
        behind = Signal()
        deferred = wire(m, ~tags.hit | misses.awaited | behind, "deferred")
        loads = wire(m, role.global_load & p.loads, "global_loads")
        with m.If(loads):
            m.d.sync += behind.eq(deferred & ~p.served.payload.last)
        may_prefetch = misses.ready & p.requests.input.ready & ~p.atomics.in_global
        prefetches = wire(m, role.prefetch & ~tags.hit & may_prefetch, "prefetches")
        m.d.comb += [
            events.hit.eq(loads & ~deferred),
            events.miss.eq(loads & deferred | p.fetches),
            events.prefetch.eq(prefetches),
            tags.would_allocate.eq(role.global_load & ~tags.hit | prefetches),
            tags.allocate.eq(loads & ~tags.hit | prefetches | p.fetches),
            misses.push.eq(events.miss | prefetches),
            misses.slot.eq(tags.slot),
            misses.fills.eq(~tags.hit | role.global_atomic),
            misses.loads.eq(role.global_load),
            misses.tag.eq(self._tag(p.served)),
        ]
        m.d.sync += self.roomy.eq(misses.roomy & p.requests.roomy)

    def _fill_and_replay(self, m: Module, p: _Parts) -> None:
        """The oldest miss takes its line from memory. Its load reads it next, while no fill is written."""
        misses, lines = p.misses, p.lines
        connect(m, flipped(self.memory.response), lines.fill)
        m.d.comb += [
            lines.wants_fill.eq(misses.wants_fill & ~p.replaying),
            lines.fill_slot.eq(misses.oldest_slot),
            misses.filled.eq(lines.fill.valid & lines.fill.ready & lines.fill.last),
            misses.replayed.eq(self.room & (misses.wants_replay | misses.filled & misses.oldest_loads)),
        ]
        m.d.sync += p.replaying.eq(misses.replayed)

    def _read(self, m: Module, p: _Parts) -> None:
        """A replayed load reads the RAMs, or else the load or atomic in this stage."""
        role, lines, local, readout, atomics = p.role, p.lines, p.local, p.readout, p.atomics
        replayed, replayed_slot = p.misses.replayed_tag, Signal.like(p.tags.slot, reset_less=True)
        m.d.sync += replayed_slot.eq(p.misses.oldest_slot)
        m.d.comb += [
            lines.read.eq(p.replaying | role.global_load | role.global_atomic),
            lines.read_slot.eq(Mux(p.replaying, replayed_slot, p.tags.hit_slot)),
            lines.read_address.eq(Mux(p.replaying, replayed.address, p.served.payload.address)),
            local.read.eq(role.local_load | role.local_atomic),
            readout.reads_lines.eq(p.replaying | self.events.hit | role.global_atomic & p.updates),
            readout.reads_local.eq(local.read & p.go),
            readout.tag.eq(Mux(p.replaying, replayed, p.misses.tag)),
            readout.refused.eq(lines.refused),
            readout.outdated.eq(atomics.outdated),
            readout.overtaken.eq(atomics.overtaken),
            readout.has_verdict.eq(p.reservations.has_verdict),
            readout.failed.eq(p.reservations.failed),
            atomics.refused.eq(readout.loaded.error),
        ]
        for bank, row in enumerate(p.served.rows):
            m.d.comb += [
                local.read_rows[bank].eq(row),
                readout.line_words[bank].eq(lines.read_words[bank]),
                readout.local_words[bank].eq(local.read_words[bank]),
                readout.earlier[bank].eq(atomics.earlier[bank]),
                readout.written[bank].eq(atomics.write.words[bank]),
                atomics.old[bank].eq(readout.loaded.words[bank]),
            ]
        connect(m, readout.loaded, flipped(self.loaded))

    def _choose_write(self, m: Module, p: _Parts) -> Any:
        """The atomic in stage D writes, or else the store in this stage."""
        write, update, store = Write(self._config).create(), p.atomics.write, p.served
        bytes_of_banks = [store.masks.word_select(bank, 4) for bank in range(len(store.words))]
        for port, updated, stored in (
            (write.valid, 1, p.stores),
            (write.local, update.local, store.payload.local),
            (write.address, update.address, store.payload.address),
            (write.slot, update.slot, p.tags.hit_slot),
            (write.keeps_lock, update.keeps_lock, 0),
            (write.masks, update.masks, store.masks),
            (write.touched, update.touched, Cat(part.any() for part in bytes_of_banks)),
            *zip(write.rows, update.rows, store.rows, strict=True),
            *zip(write.words, update.words, store.words, strict=True),
        ):
            m.d.comb += port.eq(Mux(update.valid, updated, stored))
        connect(m, write, p.reservations.write)
        return write

    def _write(self, m: Module, p: _Parts, write: Any) -> None:
        """To local memory, or to the cache's copy of the line, if there is one."""
        lines, local, is_atomic = p.lines, p.local, p.atomics.write.valid
        # Older loads may still have to read the line as it was, so a store gives it up rather than write it.
        gives_up = wire(m, ~is_atomic & p.misses.in_use, "gives_up")
        m.d.comb += [
            local.write.eq(write.valid & write.local),
            local.masks.eq(write.masks),
            lines.store.eq(write.valid & ~write.local & (is_atomic | p.tags.hit)),
            lines.store_slot.eq(write.slot),
            lines.store_address.eq(write.address),
            lines.store_masks.eq(gate(~gives_up, write.masks)),
            p.tags.drop.eq(lines.store & gives_up),
        ]
        for bank, word in enumerate(write.words):
            m.d.comb += [lines.store_words[bank].eq(word), local.write_words[bank].eq(word)]
            m.d.comb += local.write_rows[bank].eq(write.rows[bank])

    def _ask_memory(self, m: Module, p: _Parts, write: Any) -> None:
        """Every global write goes on to memory, in order with the reads of lines."""
        requests, writes = p.requests, wire(m, write.valid & ~write.local, "writes")
        updates_line = p.atomics.write.valid & ~p.atomics.write.local
        request = record(
            LineRequest(self._config),
            address=Mux(updates_line, write.address, p.served.payload.address),
            write=updates_line | p.role.global_store,
            lock=Mux(updates_line, write.keeps_lock, p.role.global_atomic) & (self._config.cores > 1),
            mask=write.masks,
        )
        m.d.comb += [requests.input.valid.eq(p.tags.allocate | writes), requests.input.payload.eq(request)]
        for bank, word in enumerate(write.words):
            m.d.comb += requests.input_words[bank].eq(word)
            m.d.comb += self.memory.words[bank].eq(requests.output_words[bank])
        m.d.comb += self.saturated.eq(~requests.roomy)
        connect(m, requests.output, flipped(self.memory.request))

    def _report(self, m: Module, p: _Parts) -> None:
        events, served, misses = self.events, p.served.payload, p.misses
        acts = wire(m, p.loads | p.stores | p.updates, "acts")
        kind = Mux(events.miss, PassKind.MISS, Mux(events.store, PassKind.STORE, PassKind.HIT))
        kind = Mux(served.uncached | p.updates, PassKind.SINGLE, Mux(served.local, PassKind.LOCAL, kind))
        m.d.comb += [
            events.store.eq((p.stores | p.updates) & ~served.local),
            events.local.eq(acts & served.local),
            self.probe.valid.eq(acts),
            self.probe.last.eq(served.last),
            self.probe.kind.eq(kind),
            self.waiting.eq(
                misses.has_loads
                | p.role.global_atomic & misses.occupied
                | ~p.requests.input.ready
                | ~misses.ready
            ),
            self.busy.eq(p.served.valid | misses.has_loads | p.replaying | p.readout.busy | p.requests.busy),
        ]

    def _tag(self, served: Any) -> Any:
        payload, access = served.payload, served.payload.access
        return record(
            LoadTag(self._config), address=payload.address, pc=access.pc, size=access.size,
            destination=access.destination, unsigned=access.unsigned, last=payload.last,
            positions=served.positions,
        )  # fmt: skip
