"""The float divider: restoring division of the significands."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, signed

from ....config import Config
from ....isa.instructions import FloatDivideOp
from ...lib.bits import wire
from ..datapath import register
from .format import BIAS, Unpacked
from .iterative import PRECISION, VERDICT, IterativeLane, IterativeUnit


class FloatDividerLane(IterativeLane):
    module_name = "float_divider_lane"

    def build(self, platform: Any) -> Module:
        m = Module()
        steps, rate = self.steps, self.bits_per_cycle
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

        # The dividend is ORed into the outcome of the first step, which starts from zero. That wastes a step,
        # and saves the remainder a multiplexer.
        dividend = Signal(24, reset_less=True)
        divisor = Signal(24, reset_less=True)
        remainder = Signal(25, reset_less=True)  # less than twice the divisor
        quotient = Signal(PRECISION - 1, reset_less=True)
        exponent = Signal(signed(10), reset_less=True)  # of the leading place, if this iteration is the last

        partial, next_remainder, next_quotient = remainder, remainder, quotient
        for step in range(rate):
            partial = next_remainder
            difference = wire(m, partial - divisor, f"difference_{step}")
            borrow = difference[-1]
            doubled = Mux(borrow, partial[:24], difference[:24]).shift_left(1)
            next_remainder = wire(m, doubled if step else doubled | dividend, f"remainder_{step}")
            next_quotient = Cat(~borrow, next_quotient)

        iterates = self.iterates(m, decided.special, quotient[PRECISION - 1 - 2 * rate :].any())
        with m.If(steps.load):
            m.d.sync += [
                divisor.eq(b.significand),
                dividend.eq(a.significand),
                remainder.eq(0),
                quotient.eq(0),
                exponent.eq(a.exponent - b.exponent + (BIAS + PRECISION + 1 - rate)),
            ]
        with m.Elif(iterates):
            m.d.sync += exponent.eq(exponent + Mux(divisor[-1], -rate, 1))
            with m.If(divisor[-1]):
                m.d.sync += [dividend.eq(0), remainder.eq(next_remainder), quotient.eq(next_quotient)]
            with m.Else():
                m.d.sync += divisor.eq(divisor.shift_left(1))

        # An exact quotient has at most 24 bits, so the remainder before the final bit already tells.
        self.finish(m, verdict, digits=next_quotient, inexact=partial.any(), scale=exponent, full_range=True)
        return m


class FloatDivider(IterativeUnit):
    """Computes `a / b` in all lanes at once."""

    def __init__(self, config: Config) -> None:
        super().__init__(config, FloatDivideOp, FloatDividerLane)
