"""The instruction cache."""

from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, Sizes, log2
from ..lib.bits import any_of, pick, wire
from ..lib.cleared_ram import ValidBits
from ..lib.ram import Ram
from ..lib.records import record
from .ports import FillPort


class Lookup(wiring.Signature):
    """One slice's use of the cache. Addresses count words.

    `word`, `hit` and `error` answer `address` two cycles later. After a miss the slice `asks` for the line of
    `asked_address`. A fill `begins` for the slice that is `chosen`, but not while any slice `keeps` a line
    that it has yet to use. There is no point in looking again while the cache is `awaiting` a line.
    """

    def __init__(self) -> None:
        super().__init__({
            "address": Out(30), "word": In(32), "hit": In(1), "error": In(1),
            "asks": Out(1), "asked_address": Out(30), "keeps": Out(1),
            "begins": In(1), "chosen": In(1), "awaiting": In(1),
        })  # fmt: skip


class InstructionCache(wiring.Component):
    """A direct-mapped cache that answers every slice in every cycle, and goes on doing so while it fills.

    A `fill` fetches a line and the next few. A line that met a bus error is kept with that mark, so that only
    executing it is a fault. Each slice reads a copy of its own of the RAMs.
    """

    def __init__(self, config: Config, keeping: Any = None) -> None:
        self._config, self._keeping = config, keeping
        self._lines = config.icache_bytes // config.line_bytes
        self._offset_bits = log2(Sizes(config).line_words)
        super().__init__({
            "lookups": In(Lookup()).array(Sizes(config).slices),
            "fill": Out(1),
            "memory": Out(FillPort(config)),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        arriving_line = self._fill(m)
        for number, lookup in enumerate(self.lookups):
            m.submodules[f"copy{number}"] = self._copy(lookup, arriving_line)
        return m

    def _fill(self, m: Module) -> Signal:
        """Chooses a slice's miss, and asks memory for lines. Returns the number of the next to come."""
        config, lookups = self._config, self.lookups
        request, response = self.memory.request, self.memory.response
        group = min(config.icache_prefetch_lines + 1, self._lines)
        requested_line = Signal(30 - self._offset_bits, reset_less=True)
        arriving_line = Signal(30 - self._offset_bits, reset_less=True)
        to_request, to_arrive = Signal(range(group + 1)), Signal(range(group + 1))

        # A lookup that began before the last write may miss a line that is there by now.
        filled, just_filled = wire(m, response.valid & response.last, "filled"), Signal(2)
        m.d.sync += just_filled.eq(just_filled << 1 | filled)
        may_fill = ~to_arrive.any() & ~just_filled.any() & ~any_of(lookup.keeps for lookup in lookups)

        # Slices that miss at once take turns.
        turn, chosen = Signal(range(len(lookups))), Signal(range(len(lookups)))
        m.d.comb += [
            chosen.eq(turn ^ ~pick(turn, [lookup.asks for lookup in lookups])),
            self.fill.eq(may_fill & any_of(lookup.asks for lookup in lookups)),
            request.valid.eq(to_request.any()),
            request.payload.eq(requested_line << log2(config.line_bytes)),
            response.ready.eq(1),
        ]
        for number, lookup in enumerate(lookups):
            m.d.comb += [
                lookup.begins.eq(self.fill),
                lookup.chosen.eq(chosen == number),
                lookup.awaiting.eq(to_arrive.any() & ~filled | self.fill),
            ]

        with m.If(self.fill):
            line = pick(chosen, [lookup.asked_address[self._offset_bits :] for lookup in lookups])
            m.d.sync += [requested_line.eq(line), arriving_line.eq(line), turn.eq(~chosen)]
            m.d.sync += [to_request.eq(group), to_arrive.eq(group)]
        with m.If(request.valid & request.ready):
            m.d.sync += [requested_line.eq(requested_line + 1), to_request.eq(to_request - 1)]
        with m.If(filled):
            m.d.sync += [arriving_line.eq(arriving_line + 1), to_arrive.eq(to_arrive - 1)]
        return arriving_line

    def _copy(self, lookup: Any, arriving_line: Signal) -> Module:
        """The RAMs that one slice reads."""
        m = Module()
        sizes, response = Sizes(self._config), self.memory.response
        offset_bits, index_bits = self._offset_bits, log2(self._lines)

        entry = data.StructLayout({"tag": 30 - offset_bits - index_bits, "error": 1})
        m.submodules.tags = tags = Ram(entry, self._lines)
        m.submodules.valid = valid = ValidBits(self._lines, self._keeping and self._keeping.keep)
        f0_index = lookup.address[offset_bits:][:index_bits]
        written_index = arriving_line[:index_bits]
        f1_address, f1_collided = Signal(30, reset_less=True), Signal()
        m.d.sync += [
            f1_address.eq(lookup.address),
            f1_collided.eq(response.valid & (f0_index == written_index)),
        ]
        m.d.comb += [
            tags.write_enable.eq(response.valid & response.last),
            tags.write_address.eq(written_index),
            tags.write_data.eq(record(entry, tag=arriving_line[index_bits:], error=response.error)),
            tags.read_address.eq(f0_index),
            valid.write_enable.eq(response.valid),
            valid.write_address.eq(written_index),
            valid.write_data.eq(response.last),
            valid.read_address.eq(f1_address[offset_bits:][:index_bits]),
        ]

        if self._keeping:
            self._evict(m, tags, valid)

        m.submodules.words = words = Ram(32, self._lines * sizes.line_words, write_words=sizes.bus_bytes // 4)
        m.d.comb += [
            words.write_enable.eq(response.valid),
            words.write_address.eq(Cat(response.beat, written_index)),
            words.write_data.eq(Cat(response.words)),
            words.read_address.eq(lookup.address),
        ]

        word, error = Signal(32, reset_less=True), Signal(reset_less=True)
        matches = wire(m, tags.read_data.tag == f1_address[offset_bits + index_bits :], "matches")
        m.d.sync += [
            word.eq(words.read_data),
            error.eq(tags.read_data.error),
            lookup.hit.eq(valid.read_data & ~f1_collided & matches),
        ]
        m.d.comb += [lookup.word.eq(word), lookup.error.eq(error)]
        return m

    def _evict(self, m: Module, tags: Ram, valid: ValidBits) -> None:
        """Between runs, the keeper has the tags and the valid bits."""
        keeping, index_bits = self._keeping, log2(self._lines)
        line = keeping.address[2 + self._offset_bits :]
        with m.If(keeping.evicts):
            m.d.comb += [
                tags.read_address.eq(line[:index_bits]),
                valid.write_enable.eq(keeping.drops & (tags.read_data.tag == line[index_bits:])),
                valid.write_address.eq(line[:index_bits]),
                valid.write_data.eq(0),
            ]
