"""The data prefetcher."""

from functools import reduce
from operator import xor
from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import data, enum

from ...config import Config, Sizes, log2
from ..lib.bits import gate, wire
from ..lib.cleared_ram import ClearedRam, ValidBits
from ..lib.fifo import Fifo
from ..lib.ram import Ram
from ..lib.records import record
from ..policy import Prefetcher

#: Strides of up to half a mebibyte are followed.
_STRIDE = signed(20)
_RUN_QUEUE_DEPTH = 16
#: A stream's steps are counted up to this.
_MOST_STEPS = 127
#: Steps before the longer distance: in a stream that looks long, and in one that does not.
_EARLY, _LATE = 4, 64
_RECENT_BITS = 4


def _times(value: Any, factor: int) -> Any:
    """A product by shifts, since synthesis would spend a multiplier on it."""
    terms = [value << bit for bit in range(factor.bit_length()) if factor >> bit & 1]
    return sum(terms[1:], terms[0])


def distances(config: Config) -> tuple[int, int]:
    """How many strides ahead a short stream is fetched, and a long one.

    Where every thread takes a word from each of four arrays, they may fill half of the cache at most. With so
    many threads a stride takes long enough, so that little is lost.
    """
    most = max(config.dcache_bytes // 2 // (4 * 4 * Sizes(config).core_threads), 1)
    return min(config.prefetch_distance, most), min(2 * config.prefetch_distance, most)


class Confidence(enum.Enum, shape=2):
    NO_STRIDE = 0
    TENTATIVE = 1
    STEADY = 2


#: `steps` have been taken since the stream last jumped, and `left` are expected before it does again; 0 if
#: that is not known. A `short` stream is slow to take the longer distance.
_ENTRY = data.StructLayout({
    "address": _STRIDE.width + 4, "stride": _STRIDE, "confidence": Confidence,
    "steps": range(_MOST_STEPS + 1), "left": range(_MOST_STEPS + 1), "short": 1,
})  # fmt: skip


class StridePrefetcher(Prefetcher):
    """Follows each load instruction of each warp, and runs `prefetch_distance` strides ahead of it.

    A stride seen twice starts a run over the whole distance, and each later load extends it by one step. A
    stream that goes on doubles its distance, unless that would do harm: if most loads are irregular, their
    misses would evict its lines before they are used, and if memory is `saturated`, it has no time for more.
    A steady load that jumps back, as an inner loop does when it starts again, keeps its stride, and is then
    followed only as far as it went last time.

    The table has no tags: loads that share an entry only spoil each other's guess.
    """

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        #: An input that the public ports do not have.
        self.saturated = Signal()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        near, far = distances(self.config)
        run = data.StructLayout(
            {"address": 32, "stride": _STRIDE, "count": range(max(near, far - near + 1) + 1)}
        )
        m.submodules.runs = runs = Fifo(run, _RUN_QUEUE_DEPTH, block=True)
        address, old, starts, continues, stays_near = self._follow(m)

        goes_far = wire(m, ~stays_near & Mux(old.short, old.steps >= _LATE, old.steps >= _EARLY), "goes_far")
        widens = wire(m, goes_far & (old.steps == Mux(old.short, _LATE, _EARLY)), "widens")
        overshoots = old.left.any() & Mux(goes_far, old.left <= far, old.left <= near)
        ahead = Mux(goes_far & ~widens, _times(old.stride, far), _times(old.stride, near))
        stride, first = Signal(_STRIDE, reset_less=True), Signal(32, reset_less=True)
        count = Signal.like(runs.input.payload.count)
        m.d.sync += [
            stride.eq(old.stride),
            first.eq(address + Mux(continues, ahead, old.stride)),
            count.eq(Mux(starts, near, gate(continues & ~overshoots, Mux(widens, far - near + 1, 1)))),
        ]
        # A single step that stays within its line has nothing new to ask for.
        line_bits = log2(self.config.line_bytes)
        leaves_line = (first[:line_bits] - stride)[line_bits:].any()
        m.d.comb += [
            runs.input.valid.eq(count[1:].any() | count[0] & leaves_line),
            runs.input.payload.eq(record(run, address=first, stride=stride, count=count)),
        ]
        self._ask(m, runs.output)
        return m

    def _follow(self, m: Module) -> tuple[Signal, Any, Signal, Signal, Value]:
        """Updates a load's entry over three cycles.

        Returns, in the last, its address and old entry, whether it starts a run or continues one, and
        whether all streams should keep the shorter distance.
        """
        config, (near, _) = self.config, distances(self.config)
        count = config.warps * config.prefetch_streams
        m.submodules.table = table = Ram(_ENTRY, count)
        m.submodules.known = known = ValidBits(count)

        # The passes of one load get different entries, since the lane changes the index from its top.
        bits = log2(config.prefetch_streams)
        stream_index = (self.pc[:bits] ^ (self.lane[::-1] << bits >> len(self.lane)))[:bits]
        valid = Signal(3)
        indices = [Signal(range(count), name=f"index{stage}", reset_less=True) for stage in range(3)]
        addresses = [Signal(32, name=f"address{stage}", reset_less=True) for stage in range(3)]
        # An entry cannot be read until its last update has been written.
        clashes = valid[1] & (indices[0] == indices[1]) | valid[2] & (indices[0] == indices[2])
        m.d.sync += valid.eq(Cat(self.valid, valid[0] & ~clashes, valid[1]))
        for stages, first in ((indices, Cat(stream_index, self.warp)), (addresses, self.address)):
            m.d.sync += [later.eq(earlier) for later, earlier in zip(stages, [first, *stages], strict=False)]

        old, is_known = Signal(_ENTRY, reset_less=True), Signal()
        step = Signal(signed(len(old.address)), reset_less=True)
        m.d.sync += [
            old.eq(table.read_data),
            is_known.eq(known.read_data),
            step.eq(addresses[1] - table.read_data.address),
        ]
        repeats = wire(
            m, is_known & (old.confidence != Confidence.NO_STRIDE) & (step == old.stride), "repeats"
        )
        was_steady = wire(m, is_known & (old.confidence == Confidence.STEADY), "was_steady")
        jumps, is_counted = was_steady & ~repeats, old.steps != _MOST_STEPS
        jumps_back = wire(m, jumps & (step[-1] != old.stride[-1]), "jumps_back")
        new = record(
            _ENTRY,
            address=addresses[2],
            stride=Mux(was_steady, old.stride, gate(is_known, step)),
            confidence=Mux(
                repeats, Confidence.STEADY, Mux(is_known, Confidence.TENTATIVE, Confidence.NO_STRIDE)
            ),
            steps=gate(repeats, old.steps + is_counted),
            left=Mux(repeats, old.left - old.left.any(), gate(jumps_back & is_counted, old.steps)),
            short=Mux(jumps, old.steps < 4 * near, is_known & old.short),
        )
        m.d.comb += [
            table.read_address.eq(indices[0]),
            table.write_data.eq(new),
            known.read_address.eq(indices[1]),
            known.write_data.eq(1),
        ]
        for ram in (table, known):
            m.d.comb += [ram.write_enable.eq(valid[2]), ram.write_address.eq(indices[2])]

        caution = Signal(4)
        is_irregular = is_known & (old.confidence == Confidence.TENTATIVE) & ~repeats
        with m.If(valid[2] & Mux(repeats, caution.any(), is_irregular & ~caution.all())):
            m.d.sync += caution.eq(caution + Mux(repeats, -1, 1))
        with m.If(self.saturated):
            m.d.sync += caution.eq(-1)
        moves = valid[2] & old.stride.any()
        starts = wire(m, moves & (was_steady ^ repeats), "starts")
        return addresses[2], old, starts, wire(m, moves & was_steady & repeats, "continues"), caution[-1]

    def _ask(self, m: Module, runs: Any) -> None:
        """Steps through each run. Neighbouring warps want the same lines, so recent ones are passed over."""
        address, stride = Signal(32, reset_less=True), Signal(_STRIDE, reset_less=True)
        left = Signal.like(runs.payload.count)
        line = address[log2(self.config.line_bytes) :]
        index, *tag = (line.word_select(part, _RECENT_BITS) for part in range(4))
        m.submodules.recent = recent = ClearedRam(len(Cat(tag)) + 1, 1 << _RECENT_BITS)
        is_recent = wire(m, (recent.read_data[0] == Cat(1, tag)), "is_recent")
        steps = wire(m, left.any() & (is_recent | self.addresses.ready), "steps")
        m.d.comb += [
            recent.read_address[0].eq(reduce(xor, tag, index)),
            recent.write_address.eq(recent.read_address[0]),
            recent.write_data.eq(Cat(1, tag)),
            recent.write_enable.eq(steps),
            self.addresses.valid.eq(left.any() & ~is_recent),
            self.addresses.payload.eq(address),
            runs.ready.eq(~left.any()),
        ]
        with m.If(runs.ready & runs.valid):
            queued = runs.payload
            m.d.sync += [address.eq(queued.address), stride.eq(queued.stride), left.eq(queued.count)]
        with m.Elif(steps):
            m.d.sync += [address.eq(address + stride), left.eq(left - 1)]
