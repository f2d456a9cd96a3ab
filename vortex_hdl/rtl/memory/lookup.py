"""Stage L of the load-store unit, in which a pass is offered to the cache."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, log2
from ...isa import memory_map
from ..lib.bits import pick, wire
from ..lib.records import record
from ..policy import Prefetcher
from .address import is_local, is_uncached
from .crossbars import Scatter
from .ports import BankedPass, Kind, Pass, PassStream, Positions, Printed, row_bits
from .prefetcher import StridePrefetcher


class Lookup(wiring.Component):
    """Holds a pass while the cache compares its tags, and sorts its lanes' store data into banks.

    `words` and `comparands` are those data, and the access has `retired` once they are no longer needed. A
    cycle with no pass goes to a prefetch, if it `may_prefetch`. A store to the console goes no further: it is
    `printed`. `next_address` is that of the next cycle's pass, for the tags' RAM. While memory is
    `saturated`, guesses are dropped: it has no time to spare for wrong ones.
    """

    def __init__(self, config: Config, prefetcher: Prefetcher | None = None) -> None:
        self._config, self._prefetcher = config, prefetcher
        super().__init__({
            "input": In(PassStream(config)),
            "words": In(32).array(config.threads),
            "comparands": In(32).array(config.threads),
            "retired": Out(1),
            "may_prefetch": In(1),
            "saturated": In(1),
            "next_address": Out(32),
            "output": Out(BankedPass(config)),
            "printed": Out(1),
            "console": Out(stream.Signature(Printed(config))),
            "exit": Out(stream.Signature(32, always_ready=True)),
            "busy": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        valid, held = Signal(), Signal(Pass(self._config), reset_less=True)
        # I/O keeps its order, so it waits while a printed byte has not left.
        waits = wire(m, held.uncached & self.console.valid, "waits")
        leaves = wire(m, valid & self.output.ready & ~waits, "leaves")
        m.d.comb += self.input.ready.eq(~valid | leaves)

        self._take(m, valid, held, self._guess(m, held, leaves))
        scatter = self._scatter(m, held)
        prints = self._serve_devices(m, valid, held, leaves, scatter)
        m.d.comb += [
            self.output.valid.eq(valid & ~prints & ~waits),
            self.output.payload.eq(held),
            self.retired.eq(leaves & held.last),
            self.busy.eq(valid | self.console.valid),
        ]
        return m

    def _guess(self, m: Module, held: Any, leaves: Signal) -> Any:
        """Shows the prefetcher each load that leaves. Returns the stream of addresses that it asks for."""
        if not (self._prefetcher or self._config.prefetch_distance):
            return stream.Signature(32).create()
        m.submodules.prefetcher = prefetcher = self._prefetcher or StridePrefetcher(self._config)
        if isinstance(prefetcher, StridePrefetcher):
            m.d.comb += prefetcher.saturated.eq(self.saturated)
        has_slot = self.input.ready & ~self.input.valid & self.may_prefetch
        is_plain = ~held.local & ~held.uncached
        m.d.comb += [
            prefetcher.valid.eq(leaves & (held.access.kind == Kind.LOAD) & is_plain),
            prefetcher.warp.eq(held.access.destination.warp),
            prefetcher.lane.eq(held.lane),
            prefetcher.pc.eq(held.access.pc),
            prefetcher.address.eq(held.address),
            prefetcher.addresses.ready.eq(has_slot | self.saturated),
        ]
        return prefetcher.addresses

    def _take(self, m: Module, valid: Signal, held: Any, guess: Any) -> None:
        """Takes the offered pass, or failing that makes one of the prefetcher's guess."""
        offered = self.input
        address = wire(m, Mux(offered.valid, offered.payload.address, guess.payload), "address")
        may_fetch = ~is_local(self._config, guess.payload) & ~is_uncached(guess.payload) & self.may_prefetch
        m.d.comb += self.next_address.eq(Mux(offered.ready, address, held.address))
        with m.If(offered.ready):
            m.d.sync += valid.eq(offered.valid | guess.valid & may_fetch)
            m.d.sync += [held.eq(offered.payload), held.address.eq(address)]
            with m.If(~offered.valid):
                m.d.sync += [held.access.kind.eq(Kind.PREFETCH), held.last.eq(0)]
                m.d.sync += [held.local.eq(0), held.uncached.eq(0)]

    def _scatter(self, m: Module, held: Any) -> Scatter:
        config, offered, output = self._config, self.input, self.output
        m.submodules.scatter = scatter = Scatter(config)
        positions = Signal(Positions(config), reset_less=True)
        with m.If(offered.ready):
            m.d.sync += positions.eq(offered.positions)
        for lane in range(config.threads):
            row = Signal(row_bits(config), name=f"row{lane}", reset_less=True)
            with m.If(offered.ready):
                m.d.sync += row.eq(offered.rows[lane])
            m.d.comb += [scatter.lane_rows[lane].eq(row), scatter.lane_words[lane].eq(self.words[lane])]
        m.d.comb += [
            scatter.mask.eq(held.access.destination.mask),
            scatter.size.eq(held.access.size),
            scatter.positions.eq(positions),
            output.positions.eq(positions),
            output.masks.eq(scatter.masks),
            output.comparand.eq(pick(held.lane, self.comparands)),
        ]
        for bank, word in enumerate(scatter.words):
            m.d.comb += output.words[bank].eq(word)
            m.d.comb += output.rows[bank].eq(scatter.rows[bank])
        return scatter

    def _serve_devices(self, m: Module, valid: Signal, held: Any, leaves: Signal, scatter: Scatter) -> Signal:
        """Acts on stores to the console and the exit word. Returns whether the pass prints."""
        address, console = held.address, self.console
        is_store = valid & (held.access.kind == Kind.STORE) & held.uncached
        in_console = (
            address[log2(memory_map.CONSOLE_SIZE) :] == memory_map.CONSOLE_BASE // memory_map.CONSOLE_SIZE
        )
        # An uncached address is all zeros or all ones above its low half.
        at_console = Mux(address[-1], address[:8] == memory_map.CONSOLE_2020 & 0xFF, in_console)
        prints = wire(m, is_store & at_console, "prints")
        m.d.comb += self.printed.eq(prints & leaves)
        with m.If(~console.valid | console.ready):
            m.d.sync += console.valid.eq(self.printed)
        with m.If(self.printed):
            byte = pick(held.lane, [word[:8] for word in self.words])
            m.d.sync += console.payload.eq(
                record(Printed(self._config), byte=byte, warp=held.access.destination.warp, lane=held.lane)
            )

        ends = is_store & (address == memory_map.EXIT_CODE_ADDRESS) & held.access.size[1]
        m.d.sync += self.exit.valid.eq(ends)
        with m.If(ends):
            bank = memory_map.EXIT_CODE_ADDRESS // 4 % len(scatter.words)
            m.d.sync += self.exit.payload.eq(scatter.words[bank])
        return prints
