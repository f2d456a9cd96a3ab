"""The load-store unit: the way from a memory instruction's operands to its results.

An access moves one stage a cycle, and from stage C on as one or more passes:

    stage  file           what happens
    Q      load_store.py  It waits in the queue. Its addresses are classified, and stack addresses permuted.
    C      coalescer.py   The lanes that can be served together are chosen: a pass.
    L      lookup.py      The tags are compared, and store data are sorted from lanes into banks.
    S      dcache.py      It takes effect: RAMs are read or written, or it joins the queue of misses.
    R      readout.py     The RAMs answer.
    D      results.py     Each lane picks its value from the banks, for the queue of results.
"""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out, connect, flipped

from ...config import Config
from ...isa.control import Cause
from ..lanes.ports import Result
from ..layouts import FAULT
from ..lib.bits import index_of, lowest
from ..lib.fifo import Fifo
from ..policy import Prefetcher, Replacement
from ..probes import PassKind, PassProbe
from .address import stack_offset
from .atomics import Atomics
from .coalescer import Coalescer
from .dcache import EVENTS, DataCache
from .lookup import Lookup
from .ports import Access, AccessPort, Kind, LinePort, Printed, Snoop, Stacks
from .results import Results


class LoadStoreUnit(wiring.Component):
    """Carries out a core's accesses in order, one pass a cycle. Results may return out of order.

    A load that hits in one pass offers its `result` 7 cycles after its access. Stores to the console leave
    through `console`, and `exit` shows a store to the exit word. After a `fault` no more accesses begin.
    Nothing is prefetched while the core is `halted`.
    """

    def __init__(
        self, config: Config, replacement: Replacement | None = None, prefetcher: Prefetcher | None = None
    ) -> None:
        self._config, self._replacement, self._prefetcher = config, replacement, prefetcher
        super().__init__({
            "accesses": In(AccessPort(config)),
            "stacks": In(Stacks()),
            "result": Out(Result(config)),
            "memory": Out(LinePort(config)),
            "snoop": In(Snoop(config)),
            "invalidate": In(1),
            "halted": In(1),
            "console": Out(stream.Signature(Printed(config))),
            "exit": Out(stream.Signature(32, always_ready=True)),
            "fault": Out(FAULT),
            "events": Out(EVENTS),
            "probe": Out(PassProbe()),
            "waiting": Out(1),
            "replaying": Out(1),
            "busy": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config = self._config
        m.submodules.coalescer = coalescer = Coalescer(config)
        m.submodules.atomics = atomics = Atomics(config)
        m.submodules.lookup = lookup = Lookup(config, self._prefetcher)
        m.submodules.cache = cache = DataCache(config, self._replacement)
        m.submodules.results = results = Results(config)

        queued = self._queue_addresses(m, coalescer)
        self._queue_operands(m, lookup, atomics)
        connect(m, coalescer.passes, atomics.input)
        connect(m, atomics.output, lookup.input)
        connect(m, lookup.output, cache.passes)
        connect(m, cache.served, atomics.stored)
        connect(m, cache.loaded, results.loaded, atomics.loaded)
        connect(m, results.result, flipped(self.result))

        connect(m, flipped(self.stacks), coalescer.stacks)
        connect(m, cache.memory, flipped(self.memory))
        connect(m, self._stores_of_other_cores(m), cache.snoop, atomics.snoop)
        connect(m, lookup.console, flipped(self.console))
        connect(m, lookup.exit, flipped(self.exit))
        m.d.comb += [
            lookup.halted.eq(self.halted),
            lookup.atomic_value.eq(atomics.value),
            lookup.atomic_writes.eq(atomics.writes),
            cache.next_address.eq(lookup.next_address),
            cache.invalidate.eq(self.invalidate),
            cache.room.eq(results.room),
            results.has_verdict.eq(atomics.has_verdict),
            results.verdict.eq(atomics.verdict),
        ]

        self._report_faults(m, coalescer, cache.loaded)
        self._drive_probe(m, lookup, cache)
        m.d.comb += [
            self.events.eq(cache.events),
            self.waiting.eq(cache.waiting),
            self.replaying.eq(coalescer.replaying),
            self.busy.eq(queued | coalescer.passes.valid | lookup.busy | cache.busy | self.result.valid),
        ]
        return m

    def _queue_addresses(self, m: Module, coalescer: Coalescer) -> Any:
        """Stage Q. Returns whether an access waits that will still begin."""
        config, accesses, threads = self._config, self.accesses, self._config.threads
        m.submodules.queue = queue = Fifo(Access(config), config.load_store_queue_depth, words=2 * threads)
        m.d.comb += [queue.input.valid.eq(accesses.valid), queue.input.payload.eq(accesses.payload)]
        connect(m, queue.output, coalescer.accesses)
        for lane, address in enumerate(accesses.addresses):
            m.d.comb += [
                queue.input_words[lane].eq(address),
                queue.input_words[threads + lane].eq(stack_offset(self.stacks, address)),
                coalescer.addresses[lane].eq(queue.output_words[lane]),
                coalescer.offsets[lane].eq(queue.output_words[threads + lane]),
            ]
        return queue.output.valid & ~coalescer.fault.valid & ~coalescer.closed

    def _queue_operands(self, m: Module, lookup: Lookup, atomics: Atomics) -> None:
        """Store data wait apart, until stage L needs them. A narrow value is repeated across its word."""
        config, accesses, threads = self._config, self.accesses, self._config.threads
        m.submodules.operands = queue = Fifo(1, config.load_store_queue_depth, words=2 * threads, block=True)
        m.d.comb += [
            queue.input.valid.eq(accesses.valid),
            queue.output.ready.eq(lookup.retired),
            accesses.retired.eq(lookup.retired),
        ]
        size = accesses.payload.size
        for lane, word in enumerate(accesses.operands):
            narrow = Mux(size[0], word[:16].replicate(2), word[:8].replicate(4))
            m.d.comb += [
                queue.input_words[lane].eq(Mux(size[1], word, narrow)),
                queue.input_words[threads + lane].eq(accesses.comparands[lane]),
                lookup.words[lane].eq(queue.output_words[lane]),
                atomics.operands[lane].eq(queue.output_words[lane]),
                atomics.comparands[lane].eq(queue.output_words[threads + lane]),
            ]

    def _stores_of_other_cores(self, m: Module) -> Any:
        """`snoop` without this core's own stores, which show in the cycle after they are taken."""
        others, is_own = Snoop(self._config).create(), Signal()
        m.d.sync += is_own.eq(self.memory.request.valid & self.memory.request.ready)
        m.d.comb += [
            others.valid.eq(self.snoop.valid & ~is_own),
            others.address.eq(self.snoop.address),
            others.mask.eq(self.snoop.mask),
        ]
        return others

    def _report_faults(self, m: Module, coalescer: Coalescer, loaded: Any) -> None:
        """A bad address is found in stage C, and a bus error in stage D."""
        first_lane = index_of(lowest(m, loaded.tag.destination.mask))
        with m.If(loaded.error):
            m.d.sync += coalescer.closed.eq(1)
            m.d.comb += [
                self.fault.valid.eq(1),
                self.fault.cause.eq(Cause.BUS_ERROR),
                self.fault.value.eq(loaded.tag.address),
                self.fault.pc.eq(loaded.tag.pc),
                self.fault.warp.eq(loaded.tag.destination.warp),
                self.fault.lane.eq(first_lane),
            ]
        with m.Else():
            m.d.comb += self.fault.eq(coalescer.fault)

    def _drive_probe(self, m: Module, lookup: Lookup, cache: DataCache) -> None:
        """Shows each pass in stage S. An atomic shows as its stores."""
        events, served, probe = cache.events, cache.served.payload, self.probe
        is_served = events.hit | events.miss | events.store | events.local
        is_shown = is_served & ~(served.in_atomic & (served.access.kind == Kind.LOAD))
        kind = Mux(events.miss, PassKind.MISS, Mux(events.store, PassKind.STORE, PassKind.HIT))
        kind = Mux(
            served.uncached | served.in_atomic, PassKind.SINGLE, Mux(events.local, PassKind.LOCAL, kind)
        )
        was_printed, was_last = Signal(), Signal()
        m.d.sync += [was_printed.eq(lookup.printed), was_last.eq(lookup.output.payload.last)]
        m.d.comb += [
            probe.valid.eq(is_shown | was_printed),
            probe.last.eq(Mux(was_printed, was_last, served.last)),
            probe.kind.eq(Mux(was_printed, PassKind.SINGLE, kind)),
        ]
