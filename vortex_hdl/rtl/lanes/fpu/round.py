"""The last stage of an FPU lane."""

from functools import partial
from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ....isa.instructions import Rounding
from ...lib.bits import wire
from ..datapath import invert_if, register
from .format import CANONICAL_NAN, LARGEST, exception_flags, overflows_to_infinity, rounds_up
from .normalise import Sum
from .stages import Outcome, normalising


class Round(wiring.Component):
    """Takes the last `steps` of normalisation, packs the result and decides how to round it.

    The increment itself follows the register. Its carry runs on into the exponent, which is right for a
    subnormal that becomes normal and for a finite number that becomes infinite.
    """

    def __init__(self, *steps: int) -> None:
        self._steps = steps
        super().__init__({"input": In(normalising(steps[0])), "result": Out(32), "flags": Out(5)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        given, control = self.input, self.input.control
        total = Sum.of(given).shifted(m, *self._steps)
        negative, rounding, outcome = total.negative, control.rounding, control.outcome
        quarter, half, kept = total.value[0], total.value[1], total.value[2:]
        sticky = wire(m, quarter | total.sticky, "sticky")
        rounds = partial(rounds_up, rounding, sign=control.sign, negative=negative)
        up = wire(m, rounds(odd=kept[0], half=half, sticky=sticky), "up")

        # The negation of `kept + up` is `~kept + (1 - up)`.
        magnitude = wire(m, invert_if(negative & (outcome != Outcome.INTEGER), kept), "magnitude")
        normal = magnitude[23]
        exponent = wire(m, (total.headroom + 1)[:9] - total.shift, "exponent")
        cancelled = control.subtract & ~negative & ~given.value.any() & ~given.sticky
        sign = wire(m, Mux(cancelled, rounding == Rounding.DOWN, control.sign ^ negative), "sign")
        rounded = wire(m, outcome == Outcome.ROUNDED, "rounded")
        too_large = wire(m, rounded & normal & (exponent[8] | exponent[:8].all()), "too_large")
        unrepresentable = (outcome == Outcome.NEGATIVE_FRACTION) & negative & ~up

        # Each fixed result is written as something that ends in ones, plus 0 or 1. Then the flip-flops that
        # hold the fraction need only be set.
        packed, increment = Signal(32), Signal()
        with m.If(too_large):
            m.d.comb += [packed.eq(LARGEST | sign << 31), increment.eq(overflows_to_infinity(rounding, sign))]
        with m.Elif(outcome.matches(Outcome.ROUNDED, Outcome.COPIED)):
            m.d.comb += packed.eq(Cat(magnitude[:23], Mux(normal, exponent[:8], 0), sign))
            m.d.comb += increment.eq(up ^ negative)
        with m.Elif(outcome == Outcome.INTEGER):
            m.d.comb += [packed.eq(Cat(magnitude, total.integer_top)), increment.eq(up)]
        with m.Elif(outcome == Outcome.NAN):
            m.d.comb += [packed.eq(CANONICAL_NAN - 1), increment.eq(1)]
        with m.Elif(outcome == Outcome.INFINITY):
            m.d.comb += [packed.eq(LARGEST | control.sign << 31), increment.eq(1)]
        with m.Else():
            zeros = outcome != Outcome.ONES
            m.d.comb += [packed.eq(0x7FFF_FFFF | (control.sign ^ zeros) << 31), increment.eq(zeros)]
        fixed = too_large | ~outcome.matches(Outcome.ROUNDED, Outcome.COPIED, Outcome.INTEGER)
        ending = Mux(fixed, (1 << 22) - 1, magnitude[:22])

        computed = outcome.matches(Outcome.ROUNDED, Outcome.INTEGER, Outcome.NEGATIVE_FRACTION)
        inexact = computed & (half | sticky) & ~unrepresentable
        # Tininess is judged after rounding to a full significand, which here ends at `half`.
        finer_up = rounds(odd=half, half=quarter, sticky=total.sticky)
        finer_carries = (half ^ negative) & (finer_up ^ negative)

        truncated = register(m, "truncated", Cat(ending, packed[22:]), given.valid)
        m.d.comb += self.result.eq(truncated + register(m, "adds_one", increment, given.valid))
        # Where the flags consult it, this bit is set only by a carry out of the fraction.
        odd_exponent = self.result[23]
        may_overflow = register(m, "may_overflow", rounded, given.valid) & truncated[24:31].all()
        overflowed = register(m, "overflowed", too_large, given.valid)
        subnormal = register(m, "subnormal", rounded & ~normal & (half | sticky), given.valid)
        may_become_normal = register(m, "may_become_normal", finer_carries, given.valid)
        m.d.comb += self.flags.eq(
            exception_flags(
                invalid=register(m, "invalid", control.invalid | unrepresentable, given.valid),
                overflow=overflowed | may_overflow & odd_exponent,
                underflow=subnormal & ~(may_become_normal & odd_exponent),
                inexact=overflowed | register(m, "inexact", inexact, given.valid),
            )
        )
        return m
