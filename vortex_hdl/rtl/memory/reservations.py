"""The reservations of LR and SC."""

from typing import Any

from amaranth import Cat, Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, Sizes, log2
from ...isa.instructions import AtomicOp
from ..lib.bits import gate, one_hot, pick, wire
from .ports import Pass, Snoop, Write, row_bits


class Reservations(wiring.Component):
    """The word that each warp has reserved. A `write` to it, or a `snoop`ed store, ends the reservation.

    The first lane of an `atomic` that `starts` makes or ends one. An LR or SC starts only while no other
    atomic is under way, so `write` then describes the word that it names, though it is not valid. A cycle
    after an SC starts, it `has_verdict`, and has `failed` unless its warp had that word reserved.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({
            "starts": In(1),
            "atomic": In(Pass(config)),
            "write": In(Write(config)),
            "snoop": In(Snoop(config)),
            "has_verdict": Out(1),
            "failed": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, access = self._config, self.atomic.access
        valid, named, broken = Signal(config.warps), Signal(config.warps), Signal(config.warps)
        addresses = [Signal(32, name=f"address{warp}", reset_less=True) for warp in range(config.warps)]
        is_sc = wire(m, access.atomic == AtomicOp.SC, "is_sc")
        chosen = wire(
            m, gate(self.starts & self.atomic.first, one_hot(access.destination.warp, config.warps)), "chosen"
        )
        made = wire(m, gate(access.atomic == AtomicOp.LR, chosen), "made")
        for warp, address in enumerate(addresses):
            with m.If(made[warp]):
                m.d.sync += address.eq(self.atomic.address)

        # The comparisons take a cycle of their own.
        standing = wire(m, valid & ~broken, "standing")
        wrote, snooped, claimed = Signal(), Signal(config.warps), Signal(config.warps)
        m.d.sync += [
            valid.eq(standing & ~gate(is_sc | access.path_changed, chosen) | made),
            claimed.eq(standing & gate(~access.path_changed, chosen)),
            self.has_verdict.eq(self.starts & is_sc),
            wrote.eq(self.write.valid),
            named.eq(0),
            snooped.eq(0),
        ]
        with m.If(valid.any()):
            m.d.sync += named.eq(valid & Cat(self._is_written(address) for address in addresses))
            if config.cores > 1:
                m.d.sync += snooped.eq(
                    valid & ~made & Cat(self._is_snooped(address) for address in addresses)
                )
        m.d.comb += [broken.eq(gate(wrote, named) | snooped), self.failed.eq(~(claimed & named).any())]
        return m

    def _is_written(self, address: Value) -> Value:
        write, low = self.write, 2 + log2(Sizes(self._config).banks)
        bank, high = address[2:low], low + row_bits(self._config)
        same_row = pick(bank, write.rows) == address[low:high]
        return write.touched.bit_select(bank, 1) & same_row & (write.address[high:] == address[high:])

    def _is_snooped(self, address: Value) -> Value:
        snoop, low = self.snoop, 2 + log2(Sizes(self._config).banks)
        same_segment = snoop.address[low:] == address[low:]
        return snoop.valid & same_segment & snoop.mask.word_select(address[2:low], 4).any()
