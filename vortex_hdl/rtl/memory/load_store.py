"""The load-store unit: the way from a memory instruction's operands to its results."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, log2
from ...isa import memory_map
from ...isa.control import Cause
from ..lanes.ports import Destination, Result
from ..layouts import FAULT
from ..lib.bits import gate, index_of, lowest, pick, wire
from ..lib.fifo import Fifo
from ..policy import Prefetcher, Replacement
from ..probes import PassKind, PassProbe
from .address import is_local, is_uncached, stack_offset
from .atomics import Atomics
from .coalescer import Coalescer
from .crossbars import LaneReader, Scatter
from .dcache import EVENTS, DataCache
from .ports import Access, Kind, LinePort, Pass, Positions, Snoop, Stacks, row_bits
from .prefetcher import StridePrefetcher

_RESULT_QUEUE_DEPTH = 16
#: Loads that can be between the cache's look at `room` and the result queue.
_RESULTS_UNDER_WAY = 5


class Printed(data.StructLayout):
    def __init__(self, config: Config) -> None:
        super().__init__({"byte": 8, "warp": log2(config.warps), "lane": log2(config.threads)})


class AccessPort(wiring.Signature):
    """Memory instructions, which are never refused: issue counts those that have not `retired`."""

    def __init__(self, config: Config) -> None:
        words = Out(32).array(config.threads)
        super().__init__({
            "valid": Out(1),
            "payload": Out(Access(config)),
            "addresses": words,
            "operands": words,
            "comparands": words,
            "retired": In(1),
        })  # fmt: skip


class LoadStoreUnit(wiring.Component):
    """Carries out a core's accesses in order, one pass a cycle. Results may return out of order.

    queue -> coalescer -> atomics -> scatter and tag lookup -> cache or local memory -> gather -> results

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
        config, accesses = self._config, self.accesses
        threads, depth = config.threads, config.load_store_queue_depth
        m.submodules.queue = queue = Fifo(Access(config), depth, words=2 * threads)
        # Store data wait apart, until the stage that needs them.
        m.submodules.operands = operands = Fifo(1, depth, words=2 * threads, block=True)
        m.submodules.coalescer = coalescer = Coalescer(config)
        m.submodules.atomics = atomics = Atomics(config)
        m.submodules.cache = cache = DataCache(config, self._replacement)

        size = accesses.payload.size
        spread = [
            Mux(size[1], word, Mux(size[0], word[:16].replicate(2), word[:8].replicate(4)))
            for word in accesses.operands
        ]
        offsets = [stack_offset(self.stacks, address) for address in accesses.addresses]
        for ports, values in (
            (queue.input_words, [*accesses.addresses, *offsets]),
            (operands.input_words, [*spread, *accesses.comparands]),
            ([*coalescer.addresses, *coalescer.offsets], queue.output_words),
            (atomics.operands, operands.output_words[:threads]),
            (atomics.comparands, operands.output_words[threads:]),
        ):
            m.d.comb += [port.eq(value) for port, value in zip(ports, values, strict=True)]
        m.d.comb += [
            queue.input.valid.eq(accesses.valid),
            queue.input.payload.eq(accesses.payload),
            operands.input.valid.eq(accesses.valid),
            operands.output.ready.eq(accesses.retired),
            cache.invalidate.eq(self.invalidate),
        ]
        wiring.connect(m, wiring.flipped(self.stacks), coalescer.stacks)
        wiring.connect(m, wiring.flipped(self.snoop), atomics.snoop)
        wiring.connect(m, wiring.flipped(self.memory), cache.memory)
        wiring.connect(m, queue.output, coalescer.accesses)
        wiring.connect(m, coalescer.passes, atomics.input)
        wiring.connect(m, cache.loaded, atomics.loaded)
        wiring.connect(m, cache.served, atomics.stored)

        looking_up = self._look_up(m, atomics, cache, operands.output_words[:threads])
        self._gather(m, atomics, cache)

        loaded = cache.loaded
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

        queued = queue.output.valid & ~coalescer.fault.valid & ~coalescer.closed
        m.d.comb += [
            self.events.eq(cache.events),
            self.waiting.eq(cache.waiting),
            self.replaying.eq(coalescer.replaying),
            self.busy.eq(
                queued
                | coalescer.passes.valid
                | looking_up
                | cache.busy
                | self.result.valid
                | self.console.valid
            ),
        ]
        return m

    def _look_up(self, m: Module, atomics: Atomics, cache: DataCache, words: Any) -> Signal:
        """The stage in which a pass, or else a prefetch, is offered to the cache. Returns its valid bit."""
        config, offered = self._config, atomics.output
        valid, payload = Signal(), Signal(Pass(config), reset_less=True)
        positions = Signal(Positions(config), reset_less=True)
        rows = [
            Signal(row_bits(config), name=f"row{lane}", reset_less=True) for lane in range(config.threads)
        ]
        kind, address = payload.access.kind, payload.address

        is_store = valid & (kind == Kind.STORE) & payload.uncached & ~payload.in_atomic
        in_console = (
            address[log2(memory_map.CONSOLE_SIZE) :] == memory_map.CONSOLE_BASE // memory_map.CONSOLE_SIZE
        )
        prints, waits = Signal(), payload.uncached & self.console.valid
        leaves = wire(m, cache.passes.ready & ~waits, "leaves")
        advances = wire(m, ~valid | leaves, "advances")
        # An uncached address is all zeros or all ones above its low half.
        at_console = Mux(address[-1], address[:8] == memory_map.CONSOLE_2020 & 0xFF, in_console)
        m.d.comb += prints.eq(is_store & at_console)

        guess = self._prefetch(m, payload, valid & leaves, ~valid & ~offered.valid)
        next_address = wire(m, Mux(offered.valid, offered.payload.address, guess.payload), "next_address")
        may_fetch = ~is_local(config, guess.payload) & ~is_uncached(guess.payload)
        m.d.comb += [offered.ready.eq(advances), cache.next_address.eq(Mux(advances, next_address, address))]
        with m.If(advances):
            m.d.sync += [
                valid.eq(offered.valid | ~valid & guess.valid & may_fetch & ~self.halted),
                payload.eq(offered.payload),
            ]
            m.d.sync += [address.eq(next_address), positions.eq(offered.positions)]
            m.d.sync += [row.eq(value) for row, value in zip(rows, offered.rows, strict=True)]
            with m.If(~offered.valid):
                m.d.sync += [kind.eq(Kind.PREFETCH), payload.retires.eq(0), payload.in_atomic.eq(0)]
                m.d.sync += [payload.local.eq(0), payload.uncached.eq(0)]

        m.submodules.scatter = scatter = Scatter(config)
        passes = cache.passes
        m.d.comb += [
            scatter.mask.eq(payload.access.destination.mask),
            scatter.size.eq(payload.access.size),
            scatter.positions.eq(positions),
            *(port.eq(word) for port, word in zip(scatter.lane_words, words, strict=True)),
            *(port.eq(row) for port, row in zip(scatter.lane_rows, rows, strict=True)),
            passes.valid.eq(valid & ~prints & ~waits),
            passes.payload.eq(payload),
            passes.positions.eq(positions),
            passes.masks.eq(gate(~payload.in_atomic | atomics.writes, scatter.masks)),
            *(port.eq(row) for port, row in zip(passes.rows, scatter.rows, strict=True)),
            *(
                port.eq(Mux(payload.in_atomic, atomics.value, word))
                for port, word in zip(passes.words, scatter.words, strict=True)
            ),
            self.accesses.retired.eq(valid & leaves & payload.retires),
        ]

        byte = pick(payload.lane, [word[:8] for word in words])
        with m.If(~self.console.valid | self.console.ready):
            m.d.sync += self.console.valid.eq(prints & leaves)
        with m.If(prints & leaves):
            m.d.sync += self.console.payload.eq(Cat(byte, payload.access.destination.warp, payload.lane))
        ends = is_store & (address == memory_map.EXIT_CODE_ADDRESS) & payload.access.size[1]
        m.d.sync += self.exit.valid.eq(ends)
        with m.If(ends):
            bank = memory_map.EXIT_CODE_ADDRESS // 4 % len(scatter.words)
            m.d.sync += self.exit.payload.eq(scatter.words[bank])

        self._report(m, cache, prints & leaves, payload.last)
        return valid

    def _prefetch(self, m: Module, payload: Any, leaves: Any, is_free: Any) -> Any:
        """The stream of addresses to prefetch, given the pass that `leaves` the lookup stage."""
        if not (self._prefetcher or self._config.prefetch_distance):
            return stream.Signature(32).create()
        m.submodules.prefetcher = prefetcher = self._prefetcher or StridePrefetcher(self._config)
        is_plain = ~payload.local & ~payload.uncached & ~payload.in_atomic
        m.d.comb += [
            prefetcher.valid.eq(leaves & (payload.access.kind == Kind.LOAD) & is_plain),
            prefetcher.warp.eq(payload.access.destination.warp),
            prefetcher.lane.eq(payload.lane),
            prefetcher.pc.eq(payload.access.pc),
            prefetcher.address.eq(payload.address),
            prefetcher.addresses.ready.eq(is_free),
        ]
        return prefetcher.addresses

    def _report(self, m: Module, cache: DataCache, printed: Any, is_last: Any) -> None:
        """Drives the probe. An atomic shows as its stores."""
        events, served, probe = cache.events, cache.served.payload, self.probe
        is_served = events.hit | events.miss | events.store | events.local
        is_shown = is_served & ~(served.in_atomic & (served.access.kind == Kind.LOAD))
        kind = Mux(events.miss, PassKind.MISS, Mux(events.store, PassKind.STORE, PassKind.HIT))
        kind = Mux(
            served.uncached | served.in_atomic, PassKind.SINGLE, Mux(events.local, PassKind.LOCAL, kind)
        )
        was_printed, was_last = Signal(), Signal()
        m.d.sync += [was_printed.eq(printed), was_last.eq(is_last)]
        m.d.comb += [
            probe.valid.eq(is_shown | was_printed),
            probe.last.eq(Mux(was_printed, was_last, served.last)),
            probe.kind.eq(Mux(was_printed, PassKind.SINGLE, kind)),
        ]

    def _gather(self, m: Module, atomics: Atomics, cache: DataCache) -> None:
        config, loaded, result = self._config, cache.loaded, self.result
        layout = data.StructLayout({"destination": Destination(config), "last": 1})
        m.submodules.results = results = Fifo(layout, _RESULT_QUEUE_DEPTH, words=config.threads)
        # An SC's verdict takes the place of an unsigned byte.
        for lane in range(config.threads):
            m.submodules[f"reader{lane}"] = reader = LaneReader(config)
            m.d.comb += [
                *(port.eq(word) for port, word in zip(reader.words, loaded.words, strict=True)),
                reader.position.eq(loaded.tag.positions[lane]),
                reader.size.eq(gate(~atomics.has_verdict, loaded.tag.size)),
                reader.unsigned.eq(loaded.tag.unsigned | atomics.has_verdict),
                results.input_words[lane].eq(reader.value),
                results.input_words[lane][:8].eq(Mux(atomics.has_verdict, atomics.verdict, reader.value)),
                result.data[lane].eq(results.output_words[lane]),
            ]
        m.d.sync += cache.room.eq(results.level <= _RESULT_QUEUE_DEPTH - _RESULTS_UNDER_WAY)
        m.d.comb += [
            results.input.valid.eq(loaded.valid & ~loaded.error),
            results.input.payload.eq(Cat(loaded.tag.destination, loaded.tag.last)),
            results.output.ready.eq(result.ready),
            result.valid.eq(results.output.valid),
            result.destination.eq(results.output.payload.destination),
            result.last.eq(results.output.payload.last),
        ]
