"""The load-store unit: the way from a memory instruction's operands to its results.

An access moves one stage a cycle, and from stage C on as one or more passes:

    stage  file           what happens
    Q      load_store.py  It waits in the queue. As it leaves, its stack addresses are permuted.
    C      coalescer.py   The lanes that can be served together are chosen: a pass.
    L      lookup.py      The tags are compared, and store data are sorted from lanes into banks.
    S      dcache.py      It takes effect: RAMs are read or written, or it joins the queue of misses.
    R      readout.py     The RAMs answer.
    D      results.py     Each lane picks its value from the banks, for the queue of results.
           atomics.py     An atomic computes its new words, and writes them.
"""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out, connect, flipped

from ...config import Config
from ...isa.control import Cause
from ..lanes.ports import Result
from ..layouts import FAULT
from ..lib.bits import index_of, lowest
from ..lib.fifo import Fifo
from ..lib.items import Items
from ..lib.records import record
from ..policy import Prefetcher, Replacement
from ..probes import PassKind, PassProbe
from .address import locate
from .coalescer import Coalescer
from .dcache import EVENTS, DataCache
from .lookup import Lookup
from .ports import SPACE, Access, AccessPort, Kind, LinePort, Printed, Snoop, Stacks
from .results import Results
from .throttle import Throttle, favoured_warps


class LoadStoreUnit(wiring.Component):
    """Carries out a core's accesses in order, one pass a cycle. Results may return out of order.

    A load that hits in one pass offers its `result` 6 cycles after its access. A result's data come in the
    cycle after it is taken. Stores to the console leave through `console`, and `exit` shows a store to the
    exit word. After a `fault` no more accesses begin. Nothing is prefetched while the core is `halted`.
    The warps that are `paused` should issue no load or store for now.
    """

    def __init__(
        self, config: Config, replacement: Replacement | None = None, prefetcher: Prefetcher | None = None,
        keeping: Any = None,
    ) -> None:  # fmt: skip
        self._keeping = keeping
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
            "paused": Out(config.warps),
            "busy": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config = self._config
        m.submodules.coalescer = coalescer = Coalescer(config)
        m.submodules.lookup = lookup = Lookup(config, self._prefetcher)
        m.submodules.cache = cache = DataCache(config, self._replacement, self._keeping)
        m.submodules.results = results = Results(config)

        queued = self._queue_addresses(m, coalescer)
        self._queue_operands(m, lookup)
        connect(m, coalescer.passes, lookup.input)
        connect(m, lookup.output, cache.passes)
        connect(m, cache.loaded, results.loaded)
        connect(m, results.result, flipped(self.result))

        connect(m, flipped(self.stacks), coalescer.stacks)
        connect(m, cache.memory, flipped(self.memory))
        connect(m, self._stores_of_other_cores(m), cache.snoop)
        connect(m, lookup.console, flipped(self.console))
        connect(m, lookup.exit, flipped(self.exit))
        m.d.comb += [
            lookup.may_prefetch.eq(cache.roomy & ~self.halted),
            lookup.saturated.eq(cache.saturated),
            cache.next_address.eq(lookup.next_address),
            cache.invalidate.eq(self.invalidate),
            cache.room.eq(results.room),
        ]

        if config.warps > favoured_warps(config):
            self._throttle(m, coalescer.passes, queued)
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
        entry = data.StructLayout({"access": Access(config), "spaces": Items(SPACE, threads)})
        m.submodules.queue = queue = Fifo(entry, config.load_store_queue_depth, words=threads)
        offsets, spaces = zip(
            *(locate(config, self.stacks, each) for each in accesses.addresses), strict=True
        )
        m.d.comb += [
            queue.input.valid.eq(accesses.valid),
            queue.input.payload.eq(record(entry, access=accesses.payload, spaces=Cat(spaces))),
            queue.output.ready.eq(coalescer.accesses.ready),
            coalescer.accesses.valid.eq(queue.output.valid),
            coalescer.accesses.payload.eq(queue.output.payload.access),
        ]
        for lane, offset in enumerate(offsets):
            m.d.comb += [
                queue.input_words[lane].eq(offset),
                coalescer.offsets[lane].eq(queue.output_words[lane]),
                coalescer.spaces[lane].eq(queue.output.payload.spaces[lane]),
            ]
        return queue.output.valid & ~coalescer.fault.valid & ~coalescer.closed

    def _queue_operands(self, m: Module, lookup: Lookup) -> None:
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
                lookup.comparands[lane].eq(queue.output_words[threads + lane]),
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

    def _throttle(self, m: Module, passes: Any, is_backlogged: Any) -> None:
        m.submodules.throttle = throttle = Throttle(self._config)
        offered = passes.payload
        is_global_load = passes.valid & (offered.access.kind == Kind.LOAD) & ~offered.local
        m.d.comb += [
            throttle.accesses.eq(self.accesses.valid),
            throttle.warp.eq(self.accesses.payload.destination.warp),
            throttle.scattered.eq(is_global_load & ~offered.first),
            throttle.backlogged.eq(is_backlogged),
            self.paused.eq(throttle.paused),
        ]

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
        """Shows each pass in stage S. One that prints leaves that stage empty, and takes its place."""
        was_printed, was_last = Signal(), Signal()
        m.d.sync += [was_printed.eq(lookup.printed), was_last.eq(lookup.output.payload.last)]
        m.d.comb += [
            self.probe.valid.eq(cache.probe.valid | was_printed),
            self.probe.last.eq(Mux(was_printed, was_last, cache.probe.last)),
            self.probe.kind.eq(Mux(was_printed, PassKind.SINGLE, cache.probe.kind)),
        ]
