"""The data prefetcher."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, signed
from amaranth.lib import data, enum

from ...config import log2
from ..lib.bits import wire
from ..lib.cleared_ram import ValidBits
from ..lib.fifo import Fifo
from ..lib.ram import Ram
from ..lib.records import record
from ..policy import Prefetcher

#: Strides of up to half a mebibyte are followed.
_STRIDE_BITS = 20
_RUN_QUEUE_DEPTH = 8


def _times(value: Any, factor: int) -> Any:
    """A product by shifts, since synthesis would spend a multiplier on it."""
    terms = [value << bit for bit in range(factor.bit_length()) if factor >> bit & 1]
    return sum(terms[1:], terms[0])


class Confidence(enum.Enum, shape=2):
    NO_STRIDE = 0
    TENTATIVE = 1
    STEADY = 2


class StridePrefetcher(Prefetcher):
    """Follows each load instruction of each warp, and runs `prefetch_distance` strides ahead of it.

    A stride seen twice starts a run over the whole distance, and each later load extends it by one step.
    A steady load that jumps, as an inner loop does when it starts again, keeps its stride. The table has no
    tags: loads that share an entry only spoil each other's guess.
    """

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, distance = self.config, self.config.prefetch_distance
        count = config.warps * config.prefetch_streams
        stride_shape = signed(_STRIDE_BITS)
        entry = data.StructLayout(
            {"address": _STRIDE_BITS + 4, "stride": stride_shape, "confidence": Confidence}
        )
        m.submodules.table = table = Ram(entry, count)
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

        old, is_known = Signal(entry, reset_less=True), Signal()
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
        new = table.write_data
        m.d.comb += [
            table.read_address.eq(indices[0]),
            known.read_address.eq(indices[1]),
            known.write_data.eq(1),
            new.address.eq(addresses[2]),
            new.stride.eq(Mux(was_steady, old.stride, Mux(is_known, step, 0))),
            new.confidence.eq(
                Mux(repeats, Confidence.STEADY, Mux(is_known, Confidence.TENTATIVE, Confidence.NO_STRIDE))
            ),
        ]
        for ram in (table, known):
            m.d.comb += [ram.write_enable.eq(valid[2]), ram.write_address.eq(indices[2])]

        run = data.StructLayout({"address": 32, "stride": stride_shape, "whole": 1})
        m.submodules.runs = runs = Fifo(run, _RUN_QUEUE_DEPTH, block=True)
        # A step that stays within its line has nothing new to ask for.
        line_bits = log2(config.line_bytes)
        stride = Signal(stride_shape, reset_less=True)
        first, last = Signal(32, reset_less=True), Signal(32, reset_less=True)
        extends, starts = Signal(), Signal()
        m.d.sync += [
            stride.eq(old.stride),
            first.eq(addresses[2] + old.stride),
            last.eq(addresses[2] + _times(old.stride, distance)),
            extends.eq(valid[2] & was_steady & repeats),
            starts.eq(valid[2] & (was_steady ^ repeats) & old.stride.any()),
        ]
        leaves_line = (last[:line_bits] - stride)[line_bits:].any()
        m.d.comb += [
            runs.input.valid.eq(starts | extends & leaves_line),
            runs.input.payload.eq(record(run, address=Mux(starts, first, last), stride=stride, whole=starts)),
        ]
        self._ask(m, runs)
        return m

    def _ask(self, m: Module, runs: Fifo) -> None:
        """Steps through each run."""
        distance = self.config.prefetch_distance
        address, stride = Signal(32, reset_less=True), Signal(signed(_STRIDE_BITS), reset_less=True)
        left, queued = Signal(range(distance + 1)), runs.output.payload
        m.d.comb += [
            self.addresses.valid.eq(left.any()),
            self.addresses.payload.eq(address),
            runs.output.ready.eq(~left.any()),
        ]
        with m.If(runs.output.ready & runs.output.valid):
            m.d.sync += [
                address.eq(queued.address),
                stride.eq(queued.stride),
                left.eq(Mux(queued.whole, distance, 1)),
            ]
        with m.Elif(self.addresses.valid & self.addresses.ready):
            m.d.sync += [address.eq(address + stride), left.eq(left - 1)]
