"""Each double function's reference in mpmath, and arguments to try."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import mpmath
import numpy as np

from tests.firmware.opencl.builtins.math_table import BY_NAME, LGAMMA, special_pairs

mp = mpmath.mp.clone()
mp.prec = 120
DOUBLE = np.finfo(np.float64)


def both_signs(values):
    return np.concatenate([np.array(values, np.float64), -np.array(values, np.float64)])


SPECIAL_DOUBLES = np.append(
    both_signs([0, DOUBLE.smallest_subnormal, DOUBLE.tiny, 0.5, 1, 2, 2.5, 3, 2**53, DOUBLE.max, np.inf]),
    np.nan,
)


def any_doubles(random, count):
    values = random.integers(0, 2**64, count, np.uint64).view(np.float64)
    return np.where(np.isnan(values), np.nan, values)


def near(random, centres, count):
    """Doubles within a few ulps, or very many, of one of `centres`."""
    chosen = random.choice(centres, count)
    steps = (random.normal(size=count) * 2.0 ** random.integers(0, 48, count)).astype(np.int64)
    values = (chosen.view(np.int64) + steps).view(np.float64)
    return np.where(np.isnan(values), chosen, values)


def mixed(random, count, span=10, edges=(1,)):
    ordinary = random.uniform(-span, span, count)
    small = ordinary * np.exp2(-(random.uniform(0, 8, count) ** 2))
    kinds = [any_doubles(random, count), ordinary, small, near(random, both_signs(edges), count)]
    return np.choose(random.integers(0, len(kinds), count), kinds)


def ulps(got, exact):
    """The error as OpenCL measures it, of a finite `exact` that is not zero."""
    overflow = mp.ldexp(1, DOUBLE.maxexp)
    if math.isnan(got) or (math.copysign(1, got) < 0) != (exact < 0):
        return math.inf
    got, exact = (min(abs(mp.mpf(x)), overflow) for x in (got, exact))
    exponent = min(max(mp.frexp(exact)[1], DOUBLE.minexp + 1), DOUBLE.maxexp)
    return float(mp.ldexp(abs(got - exact), 53 - exponent))


@dataclass(frozen=True)
class Function:
    """Arguments come from every double, from +-`span`, and from near +-`edges`.

    mpmath has no signed zeros, so zeros, infinities and NaNs are held to the float function's reference.
    """

    name: str
    reference: Callable
    span: float = 10
    edges: tuple[float, ...] = (1,)

    @property
    def single(self):
        return BY_NAME.get(self.name, LGAMMA)

    def operands(self, random, count):
        """Every special value, with every other and with random ones, then `count` random arguments."""
        first = mixed(random, count, self.span, self.edges)
        if self.name in _MOSTLY_POSITIVE:
            first = np.where(random.random(count) < 0.8, np.abs(first), first)
        if not self.single.second:
            return [np.concatenate([SPECIAL_DOUBLES, both_signs(self.edges), first])]
        if self.single.second is np.int32:
            specials = np.array([0, 1, -1, 2, -2, 3, -3, 2**31 - 1, -(2**31)], np.int32)
            second = random.integers(-(2**31), 2**31, count, np.int32) >> random.integers(
                0, 32, count, np.int32
            )
        else:
            specials, second = SPECIAL_DOUBLES, mixed(random, count, 40, (1, 2, 3))
        if "pow" in self.name:
            # The hardest exponents are those that take the result to the ends of the range.
            with np.errstate(all="ignore"):
                hard = random.uniform(-1076, 1025, count) / np.log2(np.abs(first))
            usable = (np.abs(hard) < 2.0 ** (8 * second.itemsize - 1)) & (random.random(count) < 0.5)
            second[usable] = hard[usable]
        left, right = special_pairs(SPECIAL_DOUBLES, specials, first[:24], second[:24])
        return [np.concatenate([left, first]), np.concatenate([right, second])]

    def errors(self, got, operands):
        rows = zip(
            got.tolist(), self.single.exact(operands).tolist(), *(x.tolist() for x in operands), strict=True
        )
        return np.array([self._error(*row) for row in rows])

    def _error(self, got, rough, *operands):
        if math.isnan(rough):
            return 0 if math.isnan(got) else math.inf
        if all(x and math.isfinite(x) for x in operands):
            try:
                exact = self.reference(*map(mp.mpf, operands))
            except (ValueError, ZeroDivisionError):
                exact = 0
            if exact and mp.isfinite(exact):
                return ulps(got, exact)
        if rough and math.isfinite(rough):
            return ulps(got, rough)
        return 0 if np.float64(got).tobytes() == np.float64(rough).tobytes() else math.inf


def _bounded(function, limit=2000):
    """Far beyond overflow, mpmath would take long to say how far."""
    return lambda x: function(max(min(x, limit), -limit))


def _power(x, y):
    size = _bounded(mp.exp)(y * mp.log(abs(x)))
    return -size if x < 0 and y % 2 == 1 else size


def _root(x, n):
    return mp.sign(x) * abs(x) ** (1 / mp.mpf(n))


def _half_turns(function):
    return lambda *operands: function(*operands) / mp.pi


_MOSTLY_POSITIVE = {"log", "log2", "log10", "pow", "powr", "rsqrt", "acosh"}
# Multiples of pi/2, where the reduction starts, and the double that comes nearest to a multiple.
_ANGLES = (*(np.pi / 2 * np.array([0.5, 1, 2, 3, 4, 29, 1001])), 2**-10, 6381956970095103 * 2.0**797)
_TURNS = (0.25, 0.5, 1, 1.5, 2, 1000.5, 2**51, 2**52, 2**53, 2**63)
_LOGARITHMS = (1, 1, 128 / 127.5, 128 / 64.5, 64 / 64.5, 2, DOUBLE.tiny)

FUNCTIONS = [
    Function("exp", _bounded(mp.exp), 750, (0.3466, 708.3964, 709.7827, 745.1332)),
    Function("exp2", _bounded(lambda x: 2**x), 1080, (0.5, 1022, 1024, 1075, 4096)),
    Function("exp10", _bounded(lambda x: 10**x), 330, (307.6527, 308.2547, 323.6072)),
    Function("expm1", _bounded(mp.expm1), 45, (0.3466, 37, 709.7827)),
    Function("log", mp.log, 10, _LOGARITHMS),
    Function("log2", lambda x: mp.log(x, 2), 10, _LOGARITHMS),
    Function("log10", mp.log10, 10, _LOGARITHMS),
    Function("log1p", mp.log1p, 3, (2**-7, 0.25, 1, 2**53)),
    Function("pow", _power, 10, _LOGARITHMS),
    Function("powr", _power, 10, _LOGARITHMS),
    Function("pown", _power, 10, _LOGARITHMS),
    Function("rootn", _root, 10, _LOGARITHMS),
    Function("rsqrt", lambda x: 1 / mp.sqrt(x), 10, (1, 2, 4)),
    Function("cbrt", lambda x: _root(x, 3), 10, (1, 8, DOUBLE.tiny)),
    Function("hypot", mp.hypot, 10, (1, DOUBLE.tiny, 1e308)),
    Function("sin", mp.sin, 2000, _ANGLES),
    Function("cos", mp.cos, 2000, _ANGLES),
    Function("tan", mp.tan, 2000, _ANGLES),
    Function("sinpi", mp.sinpi, 10, _TURNS),
    Function("cospi", mp.cospi, 10, _TURNS),
    Function("tanpi", lambda x: mp.sinpi(x) / mp.cospi(x), 10, _TURNS),
    Function("asin", mp.asin, 1, (0.3827, 0.7071, 1)),
    Function("acos", mp.acos, 1, (0.3827, 0.7071, 1)),
    Function("atan", mp.atan, 10, (0.4142, 1, 2.4142)),
    Function("atan2", mp.atan2),
    Function("asinpi", _half_turns(mp.asin), 1),
    Function("acospi", _half_turns(mp.acos), 1),
    Function("atanpi", _half_turns(mp.atan)),
    Function("atan2pi", _half_turns(mp.atan2)),
    Function("sinh", _bounded(mp.sinh), 45, (0.3466, 710.4758)),
    Function("cosh", _bounded(mp.cosh), 45, (0.3466, 710.4758)),
    Function("tanh", _bounded(mp.tanh), 20, (0.1733, 19)),
    Function("asinh", mp.asinh, 10, (2**-7, 1, 2**32)),
    Function("acosh", mp.acosh, 10, (1, 2**32)),
    Function("atanh", mp.atanh, 1, (2**-8, 1)),
    Function("erf", _bounded(mp.erf, 40), 6),
    Function("erfc", _bounded(mp.erfc, 40), 28, (1, 26.5433, 27.226, 28)),
    Function("tgamma", lambda x: mp.gamma(x if x < 300 else 300), 185, (0.5, 1, 2, 2.5, 8, 171.624, 256)),
    Function("lgamma", lambda x: mp.loggamma(x).real, 20, (0.5, 1, 1.5, 2, 2.5, 8, 2.556e305)),
]  # fmt: skip
