"""The float divider: restoring division of the significands."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, signed

from ....config import Config
from ....isa.instructions import FloatDivideOp
from ..datapath import register, wire
from .format import BIAS, Unpacked
from .iterative import PRECISION, VERDICT, IterativeLane, IterativeUnit


class FloatDividerLane(IterativeLane):
    module_name = "float_divider_lane"

    def build(self, platform: Any) -> Module:
        m = Module()
        steps, rate = self.steps, self.bits_per_cycle
        # A quotient of normal significands may start with a zero. Scaling the divisor up adds more, so that a
        # whole number of cycles ends with the leading one where rounding wants it, or one place higher.
        padding = -(PRECISION + 1) % rate
        a, b = Unpacked(m, "a", self.a), Unpacked(m, "b", self.b)
        undefined = a.zero & b.zero | a.infinite & b.infinite
        decided = Signal(VERDICT)
        m.d.comb += [
            decided.sign.eq(a.sign ^ b.sign),
            decided.special.eq(a.not_finite | b.not_finite | a.zero | b.zero),
            decided.nan.eq(a.nan | b.nan | undefined),
            decided.infinite.eq(a.not_finite | b.zero),
            decided.invalid.eq(a.signalling | b.signalling | undefined),
            decided.divide_by_zero.eq(b.zero & ~a.zero & ~a.not_finite),
        ]
        verdict = VERDICT(register(m, "verdict", decided, steps.load))

        width = 24 + padding
        divisor = Signal(24, reset_less=True)
        remainder = Signal(width + 1, reset_less=True)  # less than twice the scaled divisor
        quotient = Signal(PRECISION - 1, reset_less=True)
        exponent = Signal(signed(10), reset_less=True)  # of the leading place, if this iteration is the last

        partial, next_remainder, next_quotient = remainder, remainder, quotient
        for step in range(rate):
            partial = next_remainder
            difference = wire(m, partial - divisor.shift_left(padding), f"difference_{step}")
            borrow = difference[-1]
            left = Mux(borrow, partial[:width], difference[:width])
            next_remainder = wire(m, left.shift_left(1), f"remainder_{step}")
            next_quotient = Cat(~borrow, next_quotient)

        m.d.comb += self.last.eq(verdict.special | quotient[PRECISION - 1 - rate :].any())
        with m.If(steps.load):
            m.d.sync += [
                divisor.eq(b.significand),
                remainder.eq(a.significand),
                quotient.eq(0),
                exponent.eq(a.exponent - b.exponent + (BIAS + PRECISION + padding - rate)),
            ]
        with m.Elif(steps.iterating & ~self.last):
            m.d.sync += exponent.eq(exponent + Mux(divisor[-1], -rate, 1))
            with m.If(divisor[-1]):
                m.d.sync += [remainder.eq(next_remainder), quotient.eq(next_quotient)]
            with m.Else():
                m.d.sync += divisor.eq(divisor.shift_left(1))

        # An exact quotient has at most 24 bits, so the remainder before the final bit already tells.
        self.finish(m, verdict, digits=next_quotient, inexact=partial.any(), scale=exponent, full_range=True)
        return m


class FloatDivider(IterativeUnit):
    """Computes `a / b` in all lanes at once."""

    def __init__(self, config: Config) -> None:
        super().__init__(config, FloatDivideOp, FloatDividerLane)
