"""Each math function's reference in double precision, the specification's limit, and arguments to try."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .samples import FLOAT, SPECIAL_FLOATS, any_floats, both_signs, near


def ulps(got, exact):
    """OpenCL's error of floats or halves. A wrong NaN, infinity or zero is infinitely far off."""
    info = np.finfo(np.float16) if got.dtype == np.float16 else FLOAT
    overflow = 2.0**info.maxexp
    with np.errstate(all="ignore"):
        bounded = np.clip(exact, -overflow, overflow)
        exponent = np.clip(np.frexp(bounded)[1], info.minexp + 1, info.maxexp)
        unit = np.exp2(exponent - 1.0 - info.nmant)
        error = np.abs(np.clip(got.astype(np.float64), -overflow, overflow) - bounded) / unit
        is_special = ~np.isfinite(exact) | (exact == 0) | np.isnan(got)
        is_same = (np.isnan(got) & np.isnan(exact)) | (
            (got == exact) & (np.signbit(got) == np.signbit(exact))
        )
    return np.where(is_special, np.where(is_same, 0, np.inf), error)


def special_pairs(left, right, other_left, other_right):
    """Two columns, in which each of `left` and of `right` meets all the values of the other side."""
    pairs = [*itertools.product(left, [*right, *other_right]), *itertools.product(other_left, right)]
    return zip(*pairs, strict=True)


@dataclass(frozen=True)
class Function:
    """Arguments come from every float, from +-`span`, and from near +-`edges`."""

    name: str
    limit: float
    reference: Callable
    span: float = 10
    edges: tuple[float, ...] = (1,)
    second: type | None = None
    second_span: float = 10
    orders_zeros: bool = True

    @property
    def call(self):
        return f"{self.name}(a, b)" if self.second else f"{self.name}(a)"

    def exact(self, operands):
        with np.errstate(all="ignore"):
            return np.asarray(self.reference(*(x.astype(np.float64) for x in operands)), np.float64)

    def errors(self, got, exact):
        return ulps(got, exact) if self.orders_zeros else ulps(got + 0, exact + 0)

    def operands(self, random, count):
        """Every special value, with every other and with random ones, then `count` random arguments."""
        first = _mixed(random, count, self.span, self.edges)
        if not self.second:
            return [np.concatenate([SPECIAL_FLOATS, both_signs(self.edges), first])]
        if self.second is np.int32:
            specials = np.array([0, 1, -1, 2, -2, 3, -3, 150, -150, 2**31 - 1, -(2**31)], np.int32)
            second = random.integers(-(2**31), 2**31, count, np.int32) >> random.integers(
                0, 32, count, np.int32
            )
        else:
            specials = SPECIAL_FLOATS
            second = _mixed(random, count, self.second_span, (1, 2, 3))
        if "pow" in self.name:
            # The hardest exponents are those that take the result to the ends of the range.
            with np.errstate(all="ignore"):
                hard = random.uniform(-151, 129, count) / np.log2(np.abs(first))
            usable = (np.abs(hard) < 2**31) & (random.random(count) < 0.5)
            second[usable] = hard[usable]
        left, right = special_pairs(SPECIAL_FLOATS, specials, first[:6], second[:6])
        return [np.concatenate([left, first]), np.concatenate([right, second])]


def _mixed(random, count, span, edges):
    ordinary = random.uniform(-span, span, count).astype(np.float32)
    small = (ordinary * np.exp2(-random.uniform(0, 12, count))).astype(np.float32)
    kinds = [any_floats(random, count), ordinary, small, near(random, both_signs(edges), count)]
    return np.choose(random.integers(0, len(kinds), count), kinds)


def _each(function, at_pole=lambda x: math.nan):
    """Python's math module has what numpy lacks, but raises where C returns a value."""

    def guarded(*operands):
        try:
            return function(*operands)
        except OverflowError:
            return math.inf
        except ValueError:
            return at_pole(operands[0])

    return np.vectorize(guarded, otypes=[np.float64])


def _sinpi(x):
    # Folding into [0, 1/2] is exact, so the zeros are too.
    turns = np.fmod(np.abs(x), 2)
    size = np.sin(np.pi * np.minimum(turns % 1, 1 - turns % 1))
    return np.where(turns > 1, -size, size) * np.copysign(1, x)


def _cospi(x):
    turns = np.fmod(np.abs(x), 2)
    return np.sin(np.pi * (np.abs(turns - 1) - 0.5))


def _powr(x, y):
    undefined = np.isnan(x) | np.isnan(y) | (x < 0) | ((x == 1) & np.isinf(y))
    undefined |= ((x == 0) | np.isinf(x)) & (y == 0)
    return np.where(undefined, np.nan, np.abs(x) ** y)


def _rootn(x, n):
    root = np.abs(x) ** (1 / n)
    return np.where(n % 2 == 1, np.copysign(root, x), np.where((n == 0) | (x < 0), np.nan, root))


def _by_magnitude(prefers, tie):
    return lambda x, y: np.where(prefers(abs(x), abs(y)), x, np.where(prefers(abs(y), abs(x)), y, tie(x, y)))


def _logb(x):
    return np.where(np.isfinite(x) & (x != 0), np.frexp(x)[1] - 1, np.log(np.abs(x)))


def _nextafter(x, y):
    return np.where(x == y, y, np.nextafter(x.astype(np.float32), y.astype(np.float32)))


def _rounded(function):
    """For a function that must be correctly rounded, and that double precision does not round twice."""
    return lambda *operands: function(*operands).astype(np.float32)


# Multiples of pi/2, the limit of the short reduction, and the floats that come nearest to a multiple.
_ANGLES = (*(np.pi / 2 * np.array([0.5, 1, 2, 3, 4, 161, 1001, 33433])), 2**17, 16367173 * 2.0**72)
_TURNS = (0.25, 0.5, 1, 1.5, 2, 1000.5, 2**22, 2**23, 2**24)
_INTEGERS = (0.5, 1, 1.5, 2.5, 2**22 + 0.5, 2**23, 2**31)
_LOGARITHMS = (1, 0.5**0.5, 2**0.5, 2, FLOAT.tiny)
_float, _int = np.float32, np.int32

FUNCTIONS = [
    Function("exp", 3, np.exp, 105, (0.3466, 87.3365, 88.7228, 103.972)),
    Function("exp2", 3, np.exp2, 151, (0.5, 126, 128, 150)),
    Function("exp10", 3, lambda x: 10**x, 46, (37.9298, 38.5318, 45.1545)),
    Function("expm1", 3, np.expm1, 90, (0.3466, 17, 80, 88.7228)),
    Function("log", 3, np.log, 10, _LOGARITHMS),
    Function("log2", 3, np.log2, 10, _LOGARITHMS),
    Function("log10", 3, np.log10, 10, _LOGARITHMS),
    Function("log1p", 2, np.log1p, 3, (0.2929, 0.4142, 1, 2**24, 2.0**100)),
    Function("pow", 16, np.power, 10, _LOGARITHMS, _float, 40),
    Function("powr", 16, _powr, 10, _LOGARITHMS, _float, 40),
    Function("pown", 16, np.power, 10, _LOGARITHMS, _int),
    Function("rootn", 16, _rootn, 10, _LOGARITHMS, _int),
    Function("sqrt", 0, _rounded(np.sqrt)),
    Function("rsqrt", 2, lambda x: 1 / np.sqrt(x)),
    Function("cbrt", 2, np.cbrt, 10, (1, 8, FLOAT.tiny)),
    Function("hypot", 4, np.hypot, 10, (1, FLOAT.tiny, 2e38), _float),
    Function("sin", 4, np.sin, 2000, _ANGLES),
    Function("cos", 4, np.cos, 2000, _ANGLES),
    Function("tan", 5, np.tan, 2000, _ANGLES),
    Function("sinpi", 4, _sinpi, 10, _TURNS),
    Function("cospi", 4, _cospi, 10, _TURNS),
    Function("tanpi", 6, lambda x: _sinpi(x) / _cospi(x), 10, _TURNS),
    Function("asin", 4, np.arcsin, 1, (0.5, 1)),
    Function("acos", 4, np.arccos, 1, (0.5, 1)),
    Function("atan", 5, np.arctan),
    Function("atan2", 6, np.arctan2, second=_float),
    Function("asinpi", 5, lambda x: np.arcsin(x) / np.pi, 1, (0.5, 1)),
    Function("acospi", 5, lambda x: np.arccos(x) / np.pi, 1, (0.5, 1)),
    Function("atanpi", 5, lambda x: np.arctan(x) / np.pi),
    Function("atan2pi", 6, lambda y, x: np.arctan2(y, x) / np.pi, second=_float),
    Function("sinh", 4, np.sinh, 90, (0.3466, 80, 89.416)),
    Function("cosh", 4, np.cosh, 90, (0.3466, 89.416)),
    Function("tanh", 5, np.tanh, 11, (0.1733, 9, 10)),
    Function("asinh", 4, np.arcsinh, 10, (1, 2**13)),
    Function("acosh", 4, np.arccosh, 10, (1, 2**13)),
    Function("atanh", 5, np.arctanh, 1),
    Function("erf", 16, _each(math.erf), 4),
    Function("erfc", 16, _each(math.erfc), 11, (0.5, 9.194, 10.054)),
    Function(
        "tgamma", 16, _each(math.gamma, lambda x: math.copysign(math.inf, x) if x == 0 else math.nan),
        46, (0.5, 1, 1.5, 2, 20, 35.04, 36, 41, 44),
    ),
    Function("floor", 0, np.floor, 10, _INTEGERS),
    Function("ceil", 0, np.ceil, 10, _INTEGERS),
    Function("trunc", 0, np.trunc, 10, _INTEGERS),
    Function("rint", 0, np.rint, 10, _INTEGERS),
    Function("round", 0, lambda x: np.trunc(x + np.copysign(0.5, x)), 10, _INTEGERS),
    Function("fmod", 0, np.fmod, 100, (1, 3, FLOAT.tiny), _float),
    Function("remainder", 0, _each(math.remainder), 100, (1, 1.5, 3, FLOAT.tiny), _float),
    Function("ldexp", 0, _rounded(lambda x, n: np.ldexp(x, n.clip(-400, 400).astype(int))), second=_int),
    Function("logb", 0, _logb, 10, (1, FLOAT.tiny)),
    Function("fabs", 0, np.abs),
    Function("copysign", 0, np.copysign, second=_float),
    Function("nextafter", 0, _nextafter, second=_float),
    Function("fdim", 0, _rounded(lambda x, y: np.where(x <= y, 0, x - y)), second=_float),
    Function("fmin", 0, np.fmin, second=_float, orders_zeros=False),
    Function("fmax", 0, np.fmax, second=_float, orders_zeros=False),
    Function("minmag", 0, _by_magnitude(np.less, np.fmin), second=_float, orders_zeros=False),
    Function("maxmag", 0, _by_magnitude(np.greater, np.fmax), second=_float, orders_zeros=False),
    Function("degrees", 2, np.degrees),
    Function("radians", 2, np.radians),
]  # fmt: skip
BY_NAME = {function.name: function for function in FUNCTIONS}

# The specification sets no limit for this one. Ours holds for positive arguments.
LGAMMA = Function("lgamma", 16, _each(math.lgamma, lambda x: math.inf), 20, (1, 1.5, 2, 2.5, 8, 4.085e36))

HALF_LIMIT = 8192
REDUCED = [
    *(BY_NAME[name] for name in "exp exp2 exp10 log log2 log10 sin cos tan sqrt rsqrt powr".split()),
    Function("recip", 0, _rounded(lambda x: 1 / x)),
    Function("divide", 0, _rounded(np.divide), second=_float),
]
