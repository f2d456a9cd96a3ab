"""IEEE 754 binary32: its fields, its exceptions and its rounding rules."""

from amaranth import Cat, Module, Mux, Value
from amaranth.hdl import ValueLike

from ....isa.instructions import Rounding
from ...lib.bits import wire

BIAS = 127
INFINITY = 0x7F80_0000
LARGEST = 0x7F7F_FFFF
CANONICAL_NAN = 0x7FC0_0000


class Unpacked:
    """The fields and the class of a number. A subnormal has exponent 1 and no leading one."""

    def __init__(self, m: Module, name: str, bits: Value) -> None:
        fraction, field = bits[:23], bits[23:31]
        has_fraction = wire(m, fraction.any(), f"{name}_has_fraction")
        self.sign = bits[31]
        self.leading_one = wire(m, field.any(), f"{name}_leading_one")
        self.not_finite = wire(m, field.all(), f"{name}_not_finite")
        self.exponent = field | ~self.leading_one
        self.significand = Cat(fraction, self.leading_one)
        self.has_fraction = has_fraction
        self.zero = ~self.leading_one & ~has_fraction
        self.infinite = self.not_finite & ~has_fraction
        self.nan = self.not_finite & has_fraction
        self.signalling = self.nan & ~fraction[22]


def exception_flags(
    *,
    invalid: ValueLike = 0,
    divide_by_zero: ValueLike = 0,
    overflow: ValueLike = 0,
    underflow: ValueLike = 0,
    inexact: ValueLike = 0,
) -> Value:
    """The exceptions as `fflags` holds them."""
    return Cat(inexact, underflow, overflow, divide_by_zero, invalid)


def rounds_up(
    rounding: Value,
    *,
    sign: Value,
    odd: ValueLike,
    half: ValueLike,
    sticky: ValueLike,
    negative: ValueLike = 0,
) -> Value:
    """Whether to add one to a truncated two's complement number, which `sign` then negates.

    `odd` is its lowest bit, `half` the bit below, and `sticky` the OR of the rest. For a plain magnitude,
    leave `negative` out.
    """
    half, negative = Value.cast(half), Value.cast(negative)
    directed = Mux(rounding == Rounding.TOWARD_ZERO, negative, sign ^ (rounding == Rounding.UP))
    away = rounding == Rounding.NEAREST_AWAY
    nearest = away | (rounding == Rounding.NEAREST_EVEN)
    return Mux(nearest, half & (sticky | Mux(away, ~negative, odd)), directed & (half | sticky))


def overflows_to_infinity(rounding: Value, sign: Value) -> Value:
    """Whether a result that is too large becomes infinite, rather than the largest finite number."""
    return rounds_up(rounding, sign=sign, odd=1, half=1, sticky=1)
