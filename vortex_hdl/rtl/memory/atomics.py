"""Atomic memory operations, and the reservations of LR and SC."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, Sizes, log2
from ...isa.instructions import AtomicOp
from ..lib.bits import gate, one_hot, pick, wire
from .ports import BankedPass, Kind, Loaded, PassStream, Snoop, row_bits


class Reservations(wiring.Component):
    """The word that each warp has reserved. A store to it, by this core or `snoop`ed, ends the reservation.

    `reserve` and `drop` act on `warp`. `held` says, a cycle later, whether it has `address` reserved.
    `stored` is only watched: its `ready` means nothing.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({
            "warp": In(log2(config.warps)),
            "address": In(32),
            "reserve": In(1),
            "drop": In(1),
            "held": Out(1),
            "stored": In(BankedPass(config)),
            "snoop": In(Snoop(config)),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, stored, snoop = self._config, self.stored, self.snoop
        low = 2 + log2(Sizes(config).banks)
        valid, broken = Signal(config.warps), Signal(config.warps)
        addresses = [Signal(32, name=f"address{warp}", reset_less=True) for warp in range(config.warps)]
        chosen = wire(m, one_hot(self.warp, config.warps), "chosen")

        def is_broken(address: Signal) -> Any:
            bank = address[2:low]
            high = low + row_bits(config)
            same_row = pick(bank, stored.rows) == address[low:high]
            same = same_row & (stored.payload.address[high:] == address[high:])
            here = stored.valid & same & stored.masks.word_select(bank, 4).any()
            elsewhere = (
                snoop.valid & (snoop.address[low:] == address[low:]) & snoop.mask.word_select(bank, 4).any()
            )
            return here | elsewhere if config.cores > 1 else here

        m.d.sync += broken.eq(0)
        with m.If(valid.any()):
            m.d.sync += broken.eq(valid & Cat(is_broken(address) for address in addresses))
        for warp, address in enumerate(addresses):
            with m.If(self.reserve & chosen[warp]):
                m.d.sync += address.eq(self.address)
        standing = wire(m, valid & ~broken, "standing")
        m.d.sync += [
            valid.eq(standing & ~gate(self.drop, chosen) | gate(self.reserve, chosen)),
            self.held.eq((standing & chosen).any() & (pick(self.warp, addresses)[2:] == self.address[2:])),
        ]
        return m


class Atomics(wiring.Component):
    """Lets passes through in the same cycle, but turns one of an atomic into a load and then a store.

    Nothing else passes in between, and with several cores the load locks the memory port until the store.
    So the store is sent even when it must not write, with `writes` low. `value` is what it writes, from
    the lane's `operands` and `comparands`. For an SC, `verdict` replaces the word that was `loaded`.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({
            "input": In(PassStream(config)),
            "output": Out(PassStream(config)),
            "operands": In(32).array(config.threads),
            "comparands": In(32).array(config.threads),
            "loaded": In(Loaded(config)),
            "value": Out(32),
            "writes": Out(1),
            "has_verdict": Out(1),
            "verdict": Out(1),
            "stored": In(BankedPass(config)),
            "snoop": In(Snoop(config)),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, offered, output, loaded = self._config, self.input, self.output, self.loaded
        access = offered.payload.access
        m.submodules.reservations = reservations = Reservations(config)
        wiring.connect(m, wiring.flipped(self.stored), reservations.stored)
        wiring.connect(m, wiring.flipped(self.snoop), reservations.snoop)
        wiring.connect(m, wiring.flipped(offered), wiring.flipped(output))

        is_atomic = wire(m, access.kind == Kind.ATOMIC, "is_atomic")
        loading, computing, storing, is_later_lane = Signal(), Signal(), Signal(), Signal()
        address, lane = Signal(32, reset_less=True), Signal.like(offered.payload.lane, reset_less=True)
        old, operand, comparand = (
            Signal(32, name=name, reset_less=True) for name in ("old", "operand", "comparand")
        )
        refused = Signal()
        is_sc = access.atomic == AtomicOp.SC

        with m.If(offered.valid & is_atomic):
            m.d.comb += [
                output.valid.eq(offered.valid & ~loading & ~computing),
                offered.ready.eq(output.ready & storing),
                output.payload.in_atomic.eq(1),
                output.payload.access.kind.eq(Mux(storing, Kind.STORE, Kind.LOAD)),
                output.payload.retires.eq(storing & offered.payload.last),
            ]
        starts = wire(m, output.valid & is_atomic & output.ready & ~storing, "starts")
        returns = wire(m, loaded.valid & loaded.tag.in_atomic, "returns")
        m.d.sync += [loading.eq(loading & ~returns | starts), computing.eq(returns)]
        with m.If(~loading & ~computing):
            m.d.sync += [address.eq(offered.payload.address), lane.eq(offered.payload.lane)]
        with m.If(returns):
            m.d.sync += [
                old.eq(pick(address[2:], loaded.words)),
                operand.eq(pick(lane, self.operands)),
                comparand.eq(pick(lane, self.comparands)),
                refused.eq(loaded.error | self.has_verdict & self.verdict),
            ]

        unsigned = (access.atomic == AtomicOp.MINU) | (access.atomic == AtomicOp.MAXU)
        less = wire(m, (old < operand) ^ (~unsigned & (old[31] ^ operand[31])), "less")
        with m.If(computing):
            m.d.sync += [storing.eq(1), self.value.eq(operand), self.writes.eq(~refused)]
            with m.Switch(access.atomic):
                for operation, value in (
                    (AtomicOp.ADD, old + operand),
                    (AtomicOp.XOR, old ^ operand),
                    (AtomicOp.OR, old | operand),
                    (AtomicOp.AND, old & operand),
                ):
                    with m.Case(operation):
                        m.d.sync += self.value.eq(value)
                with m.Case(AtomicOp.MIN, AtomicOp.MINU):
                    m.d.sync += self.value.eq(Mux(less, old, operand))
                with m.Case(AtomicOp.MAX, AtomicOp.MAXU):
                    m.d.sync += self.value.eq(Mux(less, operand, old))
                with m.Case(AtomicOp.CAS):
                    m.d.sync += self.writes.eq(~refused & (old == comparand))
                with m.Case(AtomicOp.LR):
                    m.d.sync += self.writes.eq(0)
        with m.Elif(storing & output.ready):
            m.d.sync += [storing.eq(0), is_later_lane.eq(~offered.payload.last)]

        m.d.comb += [
            self.has_verdict.eq(loaded.tag.in_atomic & is_sc),
            self.verdict.eq(~reservations.held),
            reservations.warp.eq(access.destination.warp),
            reservations.address.eq(address),
            reservations.reserve.eq(computing & (access.atomic == AtomicOp.LR) & ~is_later_lane),
            reservations.drop.eq(starts & access.path_changed & ~is_later_lane | computing & is_sc),
        ]
        return m
