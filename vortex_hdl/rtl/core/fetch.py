"""Stages F0 to F2: fetching ahead for a slice's warps."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, log2
from ..layouts import DETAILS, NEEDS, PC_BITS
from ..lib.bits import above, gate, index_of, next_in_turn, pick, select, wire
from ..lib.ram import Ram
from ..memory.icache import Lookup
from .decode import Decoder


class Decoded(wiring.Signature):
    """An instruction for the buffer of the warp whose bit is set in `warps`, if any is.

    `space[n]` has a bit for each warp whose buffer can take more than `n` instructions.
    """

    def __init__(self, config: Config) -> None:
        super().__init__({
            "warps": Out(config.warps),
            "needs": Out(NEEDS),
            "details": Out(DETAILS),
            "space": In(config.warps).array(4),
        })  # fmt: skip


class Redirect(wiring.Signature):
    """Drops what `warps` have fetched. With `restart` they go on from `pc`; without, they fetch no more."""

    def __init__(self, config: Config) -> None:
        super().__init__({"warps": Out(config.warps), "pc": Out(PC_BITS), "restart": Out(1)})


class NextPath(wiring.Signature):
    """Where each warp's next path waits. `pc` is given whenever it changes, with `write` and `warp`."""

    def __init__(self, config: Config) -> None:
        super().__init__({
            "exists": Out(config.warps), "write": Out(1), "warp": Out(log2(config.warps)), "pc": Out(PC_BITS),
        })  # fmt: skip


class Fetch(wiring.Component):
    """Fetches and decodes one instruction a cycle, for the warps with room in their buffers, in turn.

    A warp that has fetched past a forward branch comes last, until the branch is `resolved`: a wrong
    guess then costs only cycles that no one else wanted. A warp that misses the cache waits alone.
    `pc` is the address that `viewed_warp` fetches next.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({
            "halt": In(1),
            "redirect": In(Redirect(config)),
            "resolved": In(config.warps),
            "next_path": In(NextPath(config)),
            "decoded": Out(Decoded(config)),
            "cache": Out(Lookup()),
            "viewed_warp": In(log2(config.warps)),
            "pc": Out(PC_BITS),
            "hit": Out(1),
            "busy": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        count, cache = self._config.warps, self.cache
        m.submodules.decoder = decoder = Decoder(self._config)

        pcs = [Signal(PC_BITS, name=f"pc{warp}", reset_less=True) for warp in range(count)]
        enabled, missed, guessing = Signal(count), Signal(count), Signal(count)
        f0_warps, f1_warps, f2_warps = Signal(count), Signal(count), Signal(count)
        f1_pc, f2_pc = Signal(PC_BITS, reset_less=True), Signal(PC_BITS, reset_less=True)
        redirected = self.redirect.warps

        # A warp needs a place for each instruction that it has under way, and one more.
        f0, f1, f2, space = f0_warps, f1_warps, f2_warps, self.decoded.space
        room = (
            space[3]
            | space[2] & ~(f0 & f1 & f2)
            | space[1] & ~(f0 & f1 | f0 & f2 | f1 & f2)
            | space[0] & ~(f0 | f1 | f2)
        )
        eligible = wire(m, gate(~self.halt, enabled & ~missed & room), "eligible")
        sure = wire(m, eligible & ~guessing, "sure")
        last = Signal(count)
        preferred = wire(m, above(m, Mux(f0_warps.any(), f0_warps, last)), "preferred")
        chosen = Mux(sure.any(), next_in_turn(m, sure, preferred), next_in_turn(m, eligible, preferred))
        f0_pc = wire(m, select(f0_warps, pcs), "f0_pc")
        with m.If(f0_warps.any()):
            m.d.sync += last.eq(f0_warps)

        details = decoder.details
        m.d.comb += [
            cache.address.eq(f0_pc),
            decoder.word.eq(cache.word),
            decoder.pc.eq(f2_pc),
            decoder.bus_error.eq(cache.error),
            decoder.meets.eq(self._meets(m, f1_warps, f1_pc)),
            self.decoded.warps.eq(gate(cache.hit, f2_warps)),
            self.decoded.needs.eq(decoder.needs),
            self.decoded.details.eq(details),
        ]

        turned = wire(m, gate(~cache.hit | details.predicted | details.ends_fetch, f2_warps), "turned")
        turn_pc = wire(m, Mux(cache.hit, decoder.target, f2_pc), "turn_pc")
        following = wire(m, (f0_pc + 1)[:PC_BITS], "following")
        m.d.sync += [
            f0_warps.eq(chosen & ~turned & ~redirected),
            f1_warps.eq(f0_warps & ~turned & ~redirected),
            f2_warps.eq(f1_warps & ~turned & ~redirected),
            f1_pc.eq(f0_pc),
            f2_pc.eq(f1_pc),
            enabled.eq(
                enabled & ~gate(details.ends_fetch, self.decoded.warps) & ~redirected
                | gate(self.redirect.restart, redirected)
            ),
            guessing.eq(
                (guessing & ~self.resolved | gate(decoder.guesses, self.decoded.warps)) & ~redirected
            ),
        ]
        for warp, pc in enumerate(pcs):
            with m.If(redirected[warp]):
                m.d.sync += pc.eq(self.redirect.pc)
            with m.Elif(f2_warps[warp] & (~cache.hit | details.predicted)):
                m.d.sync += pc.eq(turn_pc)
            with m.Elif(f0_warps[warp]):
                m.d.sync += pc.eq(following)

        # The warp that asked for a line uses it before another warp's miss may evict it.
        owner = Signal(count)
        missing = wire(m, gate(~cache.hit, f2_warps), "missing")
        m.d.comb += [
            cache.asks.eq(missing.any()),
            cache.asked_address.eq(f2_pc),
            cache.keeps.eq((owner & ~missing).any()),
        ]
        waiting_owner = owner & ~self.decoded.warps & ~guessing
        m.d.sync += [
            owner.eq(Mux(cache.begins, gate(cache.chosen, missing), waiting_owner) & ~redirected),
            missed.eq(gate(cache.awaiting, missed | missing) & ~redirected),
        ]

        m.d.comb += [
            self.pc.eq(pick(self.viewed_warp, pcs)),
            self.hit.eq(self.decoded.warps.any()),
            self.busy.eq((f0_warps | f1_warps | f2_warps).any()),
        ]
        return m

    def _meets(self, m: Module, f1_warps: Signal, f1_pc: Signal) -> Signal:
        """Whether the instruction in F2 comes just before the warp's next path.

        Every change of that path redirects the warp, so no buffered instruction holds an old answer.
        """
        m.submodules.meeting_points = points = Ram(PC_BITS, self._config.warps, asynchronous=True)
        meets = Signal()
        m.d.comb += [
            points.write_enable.eq(self.next_path.write),
            points.write_address.eq(self.next_path.warp),
            points.write_data.eq(self.next_path.pc - 1),
            points.read_address.eq(index_of(f1_warps)),
        ]
        m.d.sync += meets.eq((f1_warps & self.next_path.exists).any() & (points.read_data == f1_pc))
        return meets
