"""The square root, by the restoring method: each bit of the root takes two of the radicand."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal

from ....config import Config
from ....isa.instructions import SquareRootOp
from ...lib.bits import wire
from ..datapath import register
from .format import BIAS, Unpacked
from .iterative import PRECISION, VERDICT, IterativeLane, IterativeUnit


class SquareRootLane(IterativeLane):
    module_name = "square_root_lane"

    def build(self, platform: Any) -> Module:
        m = Module()
        steps, rate = self.steps, self.bits_per_cycle
        # Leading zeros for a normal number's root, so that a whole number of cycles ends with its leading one
        # where rounding wants it.
        padding = -PRECISION % rate
        a = Unpacked(m, "a", self.a)
        undefined = a.sign & ~a.zero & ~a.nan
        decided = Signal(VERDICT)
        m.d.comb += [
            decided.sign.eq(a.sign),
            decided.special.eq(a.not_finite | a.zero | a.sign),
            decided.nan.eq(a.nan | undefined),
            decided.infinite.eq(a.not_finite),
            decided.invalid.eq(a.signalling | undefined),
        ]
        verdict = VERDICT(register(m, "verdict", decided, steps.load))

        # An odd power of two is moved into the radicand, by reading that one place lower.
        doubled = register(m, "doubled", ~a.exponent[0], steps.load)
        taken = 2 * rate
        pairs = Signal(taken, reset_less=True)
        radicand = Signal(25 + 2 * padding - taken, reset_less=True)  # what follows `pairs`
        root = Signal(PRECISION - 1, reset_less=True)
        remainder = Signal(PRECISION, reset_less=True)  # at most twice the root
        exponent = Signal(8, reset_less=True)  # of the leading place, if this iteration is the last

        next_remainder, next_root = remainder, root
        for step in range(rate):
            partial = Cat(pairs.word_select(rate - 1 - step, 2), next_remainder)
            difference = wire(m, partial - Cat(Const(1, 2), next_root), f"difference_{step}")
            borrow = difference[-1]
            left = Mux(borrow, partial[:-1], difference[: len(partial) - 1])
            next_remainder = wire(m, left, f"remainder_{step}")
            next_root = Cat(~borrow, next_root)

        iterates = self.iterates(m, decided.special, root[PRECISION - 1 - 2 * rate :].any())
        with m.If(steps.load):
            leading = a.significand[len(radicand) - 1 :]
            halved = (a.exponent + (BIAS + 2 * (PRECISION + padding - rate)))[1:]
            m.d.sync += [
                pairs.eq(Mux(a.exponent[0], leading[1:], leading)),
                radicand.eq(a.significand),
                root.eq(0),
                remainder.eq(0),
                exponent.eq(halved),
            ]
        with m.Elif(iterates):
            m.d.sync += [
                pairs.eq(Mux(doubled, radicand[-taken - 1 : -1], radicand[-taken:])),
                radicand.eq(radicand.shift_left(taken)),
                root.eq(next_root),
                remainder.eq(next_remainder),
                exponent.eq(exponent - rate),
            ]

        # An exact root has at most 12 bits, so the remainder before the final iteration already tells.
        self.finish(m, verdict, digits=next_root, inexact=remainder.any(), scale=exponent, full_range=False)
        return m


class SquareRoot(IterativeUnit):
    """Computes the square root of `a` in all lanes at once."""

    def __init__(self, config: Config) -> None:
        super().__init__(config, SquareRootOp, SquareRootLane)
