"""The square root, by the restoring method: each bit of the root takes two of the radicand."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal

from ....config import Config
from ....isa.instructions import SquareRootOp
from ..datapath import register, wire
from .format import BIAS, Unpacked
from .iterative import BITS_PER_CYCLE, PRECISION, VERDICT, IterativeLane, IterativeUnit

# Leading zeros of a normal number's root, so that a whole number of cycles ends with its leading one where
# rounding wants it.
_PADDING = -PRECISION % BITS_PER_CYCLE


class SquareRootLane(IterativeLane):
    module_name = "square_root_lane"

    def build(self, platform: Any) -> Module:
        m = Module()
        steps = self.steps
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

        radicand = Signal(25 + 2 * _PADDING, reset_less=True)
        # An odd power of two is moved into the radicand, by reading that one place lower.
        doubled = register(m, "doubled", ~a.exponent[0], steps.load)
        root = Signal(PRECISION - 1, reset_less=True)
        remainder = Signal(PRECISION, reset_less=True)  # at most twice the root
        exponent = Signal(8, reset_less=True)  # of the leading place, if this iteration is the last

        taken = 2 * BITS_PER_CYCLE
        pairs = wire(m, "pairs", Mux(doubled, radicand[-taken - 1 : -1], radicand[-taken:]))
        next_remainder, next_root = remainder, root
        for step in range(BITS_PER_CYCLE):
            partial = Cat(pairs.word_select(BITS_PER_CYCLE - 1 - step, 2), next_remainder)
            difference = wire(m, f"difference_{step}", partial - Cat(Const(1, 2), next_root))
            borrow = difference[-1]
            next_remainder = wire(
                m, f"remainder_{step}", Mux(borrow, partial[:-1], difference[: len(partial) - 1])
            )
            next_root = Cat(~borrow, next_root)

        m.d.comb += self.last.eq(verdict.special | root[PRECISION - 1 - BITS_PER_CYCLE :].any())
        with m.If(steps.load):
            halved = (a.exponent + (BIAS + 2 * (PRECISION + _PADDING - BITS_PER_CYCLE)))[1:]
            m.d.sync += [radicand.eq(a.significand), root.eq(0), remainder.eq(0), exponent.eq(halved)]
        with m.Elif(steps.iterating & ~self.last):
            m.d.sync += [
                radicand.eq(radicand.shift_left(taken)),
                root.eq(next_root),
                remainder.eq(next_remainder),
                exponent.eq(exponent - BITS_PER_CYCLE),
            ]

        self.finish(
            m, verdict, digits=next_root, inexact=next_remainder.any(), scale=exponent, full_range=False
        )
        return m


class SquareRoot(IterativeUnit):
    """Computes the square root of `a` in all lanes at once."""

    def __init__(self, config: Config) -> None:
        super().__init__(config, SquareRootOp, SquareRootLane)
