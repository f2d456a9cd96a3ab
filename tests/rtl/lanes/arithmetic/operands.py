"""Seeded operands, aimed at where floating point goes wrong."""

import numpy as np

from vortex_hdl.isa.instructions import FloatDivideOp, FpuOp, SquareRootOp

from .bench import table

MODES = 5
FUSED = (FpuOp.MADD, FpuOp.MSUB, FpuOp.NMSUB, FpuOp.NMADD)

_MAGNITUDES = np.array([
    0x0000_0000, 0x0000_0001, 0x0000_0002, 0x0040_0000, 0x007F_FFFF, 0x0080_0000, 0x0080_0001, 0x00FF_FFFF,
    0x3380_0000, 0x3EFF_FFFF, 0x3F00_0000, 0x3F00_0001, 0x3F7F_FFFF, 0x3F80_0000, 0x3F80_0001, 0x3FC0_0000,
    0x4020_0000, 0x4B00_0001, 0x4EFF_FFFF, 0x4F00_0000, 0x4F00_0001, 0x4F7F_FFFF, 0x4F80_0000, 0x7F00_0000,
    0x7F7F_FFFF, 0x7F80_0000, 0x7F80_0001, 0x7FC0_0000, 0x7FFF_FFFF,
], np.uint32)  # fmt: skip
CORNERS = np.concatenate([_MAGNITUDES, _MAGNITUDES | np.uint32(1 << 31)])


def corner_vectors(operation):
    """Every combination of the corner values, in every rounding mode."""
    third = CORNERS if operation in FUSED else CORNERS[-1:]
    a, b, c, rounding = (axis.ravel() for axis in np.meshgrid(CORNERS, CORNERS, third, np.arange(MODES)))
    return table(operation, a, b, c, rounding=rounding)


def ten_million_vectors(operation):
    """Batches of aimed operands, each set in every rounding mode."""
    for batch in range(100):
        rows = Operands([operation.value, batch], 100_000 // MODES).vectors(operation).repeat(MODES)
        rows["rounding"] = np.arange(len(rows)) % MODES
        yield rows


class Operands:
    """Makes columns of `count` values."""

    def __init__(self, seed, count):
        self._random = np.random.default_rng(seed)
        self._count = count

    def between(self, low, high):
        return self._random.integers(low, high + 1, self._count)

    def any_of(self, *choices):
        return np.choose(self.between(0, len(choices) - 1), choices)

    def pattern(self, width):
        """Random bits, or the runs of ones and zeros that make ties and long carries."""
        ones = (1 << width) - 1
        noise = self.between(0, ones)
        low, high = 1 << self.between(0, width), 1 << self.between(0, width)
        shaped = self.any_of(high - low, high | low, noise & -low, noise & low - 1, noise & -high | low >> 1)
        return self.any_of(noise, shaped, shaped, ~shaped) & ones

    def number(self, exponent):
        return self.between(0, 1) << 31 | np.clip(exponent, 0, 254) << 23 | self.pattern(23)

    def exponent(self):
        """Any, with the subnormals and both ends of the range favoured."""
        wide = self.between(0, 254)
        return self.any_of(wide, wide, self.between(100, 154), self.between(-2, 3), self.between(250, 254))

    def nudged(self, bits):
        """A few units in the last place away, with either sign."""
        return (bits + self.any_of(0, self.between(-3, 3)) ^ self.between(0, 1) << 31) & 0xFFFF_FFFF

    def boundary(self):
        """Where results overflow, stop being normal or vanish."""
        return _value(self.any_of(0x7F7F_FFFF, 0x0080_0000, 0x007F_FFFF, 1))

    def vectors(self, operation):
        with np.errstate(all="ignore"):
            columns = self._columns(operation)
        columns = [np.where(self.between(0, 49), column, self._corner()) for column in columns]
        return table(operation, *columns, rounding=self.between(0, MODES - 1))

    def _corner(self):
        return CORNERS[self.between(0, len(CORNERS) - 1)]

    def _columns(self, operation):
        unused = self.any_of(self.between(0, 0xFFFF_FFFF), self._corner())
        exponent = self.exponent()
        a = self.number(exponent)
        if operation in (FpuOp.FROM_INT, FpuOp.FROM_UINT):
            return self.pattern(32), unused, unused
        if operation in (FpuOp.TO_INT, FpuOp.TO_UINT):
            return self.any_of(a, self.number(self.between(123, 160))), unused, unused
        if operation == SquareRootOp.SQRT:
            square = self.nudged(_bits(_value(self.number(self.between(52, 190))) ** 2))
            return self.any_of(a, a & 0x7FFF_FFFF, square & 0x7FFF_FFFF), unused, unused
        if operation == FloatDivideOp.DIV:
            b = self.number(self.exponent())
            quotient = self.any_of(self.boundary(), _value(self.number(self.exponent())))
            return self.any_of(a, self.nudged(_bits(_value(b) * quotient))), b, unused
        if operation == FpuOp.MUL or operation in FUSED:
            return a, *self._factor_and_addend(a, exponent)
        near = self.number(exponent + self.between(-28, 28))
        to_boundary = self.nudged(_bits(self.boundary() - np.abs(_value(a))))
        return a, self.any_of(near, near, self.nudged(a), to_boundary, self.number(self.exponent())), unused

    def _factor_and_addend(self, a, exponent):
        target = self.any_of(self.exponent(), self.between(-30, 3), self.between(252, 257))
        b = self.number(self.any_of(self.exponent(), target + 127 - exponent))
        b = self.any_of(b, b, self.nudged(_bits(self.boundary() / _value(a))))
        product = _value(a) * _value(b)
        cancelling = self.nudged(_bits(product))
        overlapping = self.number((cancelling >> 23 & 0xFF) + self.between(-52, 30))
        to_boundary = self.nudged(_bits(self.boundary() - np.abs(product)))
        return b, self.any_of(cancelling, overlapping, overlapping, to_boundary, self.number(self.exponent()))


def _value(bits):
    return bits.astype(np.uint32).view(np.float32).astype(np.float64)


def _bits(value):
    return value.astype(np.float32).view(np.uint32).astype(np.int64)
