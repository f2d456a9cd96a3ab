"""Which lines the data cache holds."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, log2
from ..lib.bits import gate, index_of, lowest, one_hot, wire
from ..lib.cleared_ram import ClearedRam
from ..lib.ram import Ram
from ..policy import Replacement
from .ports import Snoop
from .replacement import OldestFirst
from .snooper import Snooper


class Tags(wiring.Component):
    """Looks an address up in two stages. A line is entered when it is asked for, before its data arrive.

    `next_address` is the one that will be `address` in the next cycle. With `advance`, that moves to the
    second stage, where `hit` says whether it is `cached` and present. `slot` is then its place, or on a miss
    the victim's; `hit_slot` is sooner, but only for a hit.
    There `allocate` takes the slot, so that an address that stays then hits; `drop` empties it, and `used`
    notes a hit. Those come late in the cycle, so two hints come early: the second stage `would_allocate` if
    it advanced, and it `may_drop`. The first stage may advance only when it has `settled`.
    If it `snoops`, a line that another core stores to is lost. With `keeping`, lines may outlast a reset.
    """

    def __init__(
        self, config: Config, replacement: Replacement | None = None, *, snoops: bool = False,
        keeping: Any = None,
    ) -> None:  # fmt: skip
        self._keep = keeping and keeping.keep
        self._config, self._replacement, self._snoops = config, replacement, snoops
        super().__init__({
            "next_address": In(32),
            "address": In(32),
            "cached": In(1),
            "settled": Out(1),
            "advance": In(1),
            "hit": Out(1),
            "slot": Out(log2(config.dcache_bytes // config.line_bytes)),
            "hit_slot": Out(log2(config.dcache_bytes // config.line_bytes)),
            "would_allocate": In(1),
            "may_drop": In(1),
            "allocate": In(1),
            "drop": In(1),
            "used": In(1),
            "clear": In(1),
            **({"snoop": In(Snoop(config))} if snoops else {}),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, ways = self._config, self._config.dcache_ways
        sets = config.dcache_bytes // config.line_bytes // ways
        low, high = log2(config.line_bytes), log2(config.line_bytes * sets)
        m.submodules.valid = valid = ClearedRam(
            ways, sets, read_ports=1 + self._snoops, word_clears=self._snoops, keep=self._keep
        )
        m.submodules.replacement = replacement = self._replacement or OldestFirst(config)

        address = Signal(32, reset_less=True)
        present, matches = Signal(ways, reset_less=True), Signal(ways, reset_less=True)
        hit, cached = Signal(reset_less=True), Signal(reset_less=True)
        victim = wire(m, Mux(present.all(), one_hot(replacement.victim, ways), lowest(m, ~present)), "victim")
        way = wire(m, Mux(hit, matches, victim), "way")

        # The RAMs were read a cycle ago, and so missed a write in that cycle.
        written, written_address = Signal(ways), Signal(32, reset_less=True)
        m.d.sync += [written.eq(gate(self.allocate, way)), written_address.eq(address)]
        missed = wire(m, gate(written_address[low:high] == self.address[low:high], written), "missed")
        found = []
        for index in range(ways):
            m.submodules[f"way{index}"] = ram = Ram(32 - high, sets)
            m.d.comb += [
                ram.write_enable.eq(self.allocate & way[index]),
                ram.write_address.eq(address[low:high]),
                ram.write_data.eq(address[high:]),
                ram.read_address.eq(self.next_address[low:high]),
            ]
            found.append(ram.read_data == self.address[high:])
        found = Cat(found) & ~missed | gate(written_address[high:] == self.address[high:], missed)

        # The second stage may be taking a way of the same set now.
        is_same_set = wire(m, address[low:high] == self.address[low:high], "is_same_set")
        changed = wire(m, gate(self.would_allocate & is_same_set, victim), "changed")
        entered = wire(m, gate(cached, changed), "entered")
        kept = wire(m, valid.read_data[0] & ~changed, "kept")
        found = kept & found | gate(address[high:] == self.address[high:], entered)
        matching = wire(m, gate(self.cached, found), "matching")
        with m.If(self.advance):
            m.d.sync += [address.eq(self.address), cached.eq(self.cached), present.eq(kept | entered)]
            m.d.sync += [matches.eq(matching), hit.eq(matching.any())]
        with m.Elif(self.allocate):
            m.d.sync += [matches.eq(way), hit.eq(1)]
        # The second stage writes `present` back, so that copy must be emptied with its set.
        emptied = self.clear
        if self._snoops:
            snooper = self._snoop(m, valid, gate(self.allocate, way), address)
            next_set = Mux(self.advance, self.address, address)[low:high]
            emptied |= snooper.stale & (snooper.stale_set == next_set)
        with m.If(emptied):
            m.d.sync += present.eq(0)

        m.d.comb += [
            self.settled.eq(~(self.may_drop & is_same_set) & ~self.clear),
            self.hit.eq(hit),
            self.slot.eq(Cat(address[low:high], index_of(way))),
            self.hit_slot.eq(Cat(address[low:high], index_of(matches))),
            valid.clear.eq(self.clear),
            valid.read_address[0].eq(self.address[low:high]),
            valid.write_enable.eq(self.allocate | self.drop),
            valid.write_address.eq(address[low:high]),
            valid.write_data.eq(present & ~way | gate(cached & ~self.may_drop, way)),
            replacement.set.eq(address[low:high]),
            replacement.hit.eq(self.used),
            replacement.allocate.eq(self.allocate),
            replacement.way.eq(index_of(way)),
        ]
        return m

    def _snoop(self, m: Module, valid: ClearedRam, allocated: Value, address: Value) -> Snooper:
        m.submodules.snooper = snooper = Snooper(self._config)
        wiring.connect(m, wiring.flipped(self.snoop), snooper.snoop)
        m.d.comb += [
            snooper.allocated.eq(allocated),
            snooper.address.eq(address),
            valid.read_address[1].eq(snooper.searched_set),
            snooper.present.eq(valid.read_data[1]),
            valid.clear_word.eq(snooper.stale),
            valid.cleared_address.eq(snooper.stale_set),
        ]
        return snooper
