"""Stages 9 to 11 of a matrix lane: from the sum to a float.

A negative sum is inverted, which leaves it one short of its magnitude. It is filled with ones as it shifts,
so that it stays one short, and the rounding makes up for that.
"""

from typing import Any, NamedTuple

from amaranth import Cat, Const, Module, Mux, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ....config import log2
from ....isa.matrix import FRACTION_BITS
from ...lib.bits import gate, wire
from ..datapath import invert_if
from .stages import EXPONENT_BITS, SUMMED, WINDOW, Stage

# The window's exponent at which the top bit of the magnitude is that of the smallest normal number.
_LOWEST_EXPONENT = 255 - 126 - (WINDOW - 2 - FRACTION_BITS)


class _Magnitude(NamedTuple):
    """It may shift by `headroom` at most. It is `limited` while `shift` has the same upper bits."""

    value: Value
    negative: Value
    headroom: Value
    shift: Value
    limited: Value

    def shifted(self, m: Module, *steps: int) -> "_Magnitude":
        value, shift, limited = self.value, self.shift, self.limited
        for step in steps:
            room = self.headroom[log2(step)]
            taken = wire(m, ~value[-step:].any() & (room | ~limited), f"takes_{step}")
            moved = Cat(self.negative.replicate(step), value[:-step])
            value = wire(m, Mux(taken, moved, value), f"after_{step}")
            shift, limited = Cat(taken, shift), wire(m, limited & (taken == room), f"limited_{step}")
        return self._replace(value=value, shift=shift, limited=limited)


class Round(wiring.Component):
    """Normalises, and rounds to nearest even. An integer only passes through."""

    input: In(SUMMED)
    result: Out(32)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        given = self.input

        stage = Stage(m, "normalising", given.valid)
        headroom = wire(m, (given.largest - _LOWEST_EXPONENT)[:EXPONENT_BITS], "headroom")
        # An integer has no room, and so is not shifted.
        headroom, negative = gate(given.control.floats, headroom), given.control.floats & given.total[-1]
        value = wire(m, invert_if(negative, given.total[:-1]), "magnitude")
        magnitude = _Magnitude(value, negative, headroom, Const(0, 0), ~headroom[5:].any()).shifted(m, 16, 8)
        magnitude = _Magnitude(*(stage.keep(*field) for field in magnitude._asdict().items()))
        control, top = stage.keep("control", given.control), stage.keep("top", given.total[-1])

        stage = Stage(m, "normalised", stage.valid)
        magnitude = magnitude.shifted(m, 4, 2, 1)
        value, negative = stage.keep("value", magnitude.value), stage.keep("negative", magnitude.negative)
        exponent = stage.keep("exponent", (magnitude.headroom - magnitude.shift)[:EXPONENT_BITS])
        control, top = stage.keep("control", control), stage.keep("top", top)

        rest, half, significand = value[:6], value[6], value[7:]
        up = Mux(negative, half | rest.all() & significand[0], half & (rest.any() | significand[0]))
        # The leading one adds to the exponent, and so does a carry out of the fraction.
        exponent = gate(significand[23], exponent + 1)
        rounded = wire(m, Cat(significand[:23], exponent) + up, "rounded")
        infinite = wire(m, control.infinite_up | control.infinite_down, "infinite")
        nan = control.infinite_up & control.infinite_down
        too_large = wire(m, infinite | exponent[8] | exponent[:8].all(), "too_large")
        sign = Mux(infinite, ~control.infinite_up, (control.sign ^ negative) & (value.any() | negative))

        stage = Stage(m, "rounded", stage.valid)
        fraction = stage.keep("fraction", gate(control.floats & ~too_large, rounded[:31]))
        special = Cat(Const(0, 22), nan, too_large.replicate(8), sign)
        other = stage.keep("other", Mux(control.floats, special, Cat(value, top)))
        m.d.comb += self.result.eq(fraction | other)
        return m
