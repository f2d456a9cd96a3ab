"""Prints math/double/coefficients.h: `python double_coefficients.py > coefficients.h`. Needs mpmath.

Each polynomial interpolates its function at Chebyshev nodes, with as few terms as its precision allows.
"""

import textwrap
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count
from typing import Any

import mpmath

mp: Any = mpmath.mp
mp.prec = 200

FIXED_POINT = 62


@dataclass(frozen=True)
class Polynomial:
    """P(u), for u within a half of zero. It must be within 2^-`bits` of `target`."""

    name: str
    formula: str
    interval: tuple[float, float]
    target: Callable[[Any], Any]
    bits: int = 61
    least_terms: int = 7


def odd(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """P, such that function(x) = x P(x^2). The square may not be zero, and no node is."""
    return lambda square: function(mp.sqrt(square)) / mp.sqrt(square)


def nonzero(u: Any) -> Any:
    return u or mp.mpf(2) ** -70


def log_target(u: Any) -> Any:
    r = nonzero(u) / 64
    with mp.workprec(400):
        return 2 * (r - mp.log1p(r)) / r**2


def erfc_target(u: Any) -> Any:
    x = 4 / (u + 0.5) - 4
    return mp.erfc(x) * mp.exp(x * x) / (u + 0.5)


def stirling_target(u: Any) -> Any:
    x = 2 / nonzero(u)
    return mp.exp(mp.loggamma(x) + x - (x - 0.5) * mp.log(x)) / 2


POLYNOMIALS = [
    Polynomial("exp2", "2^u = 1 + u P(u)", (-0.5, 0.5), lambda u: (2 ** nonzero(u) - 1) / nonzero(u)),
    Polynomial("log", "log(1 + r) = r - r^2 P(64 r) / 2", (-0.5, 0.5), log_target),
    Polynomial(
        "sin", "sin(r pi/2) = r P(r^2)", (0, 0.25), odd(lambda r: mp.sinpi(r / 2)), least_terms=8
    ),
    Polynomial("cos", "cos(r pi/2) = P(r^2)", (0, 0.25), lambda u: mp.cospi(mp.sqrt(u) / 2)),
    Polynomial("atan", "atan(t) = t P(t^2) pi/4", (0, 0.1716), odd(lambda t: mp.atan(t) * 4 / mp.pi)),
    Polynomial("erf", "erf(x) = x P(x^2 / 2)", (0, 0.5), lambda u: odd(mp.erf)(2 * u)),
    Polynomial(
        "erfc", "erfc(x) = exp(-x^2) q P(q - 1/2), where q = 4 / (x + 4)", (-0.375, 0.3), erfc_target, 63
    ),
    Polynomial(
        "lgamma", "lgamma(2 + u) = u P(u)", (-0.5, 0.5),
        lambda u: mp.loggamma(2 + nonzero(u)) / nonzero(u), 63,
    ),
    Polynomial("stirling", "gamma(x) = 2 x^(x - 1/2) exp(-x) P(2 / x)", (0, 0.25), stirling_target),
]  # fmt: skip

CONSTANTS = {
    "LOG2_E": 1 / mp.log(2),
    "LOG2_10": mp.log(10, 2),
    "LOG10_E": 1 / mp.log(10),
    "PI": +mp.pi,
    "TWO_OVER_PI": 2 / mp.pi,
    "TAN_SIXTEENTH_TURN": mp.tan(mp.pi / 8),
}


def fit(polynomial: Polynomial) -> tuple[list[int], Any]:
    """The terms in fixed point, highest first, and the worst error."""
    fits = (
        mp.chebyfit(polynomial.target, polynomial.interval, terms, error=True, asc=True)
        for terms in count(polynomial.least_terms)
    )
    coefficients, error = next(each for each in fits if each[1] < mp.ldexp(1, -polynomial.bits))
    for u in polynomial.interval:
        partial_sums = [mp.polyval(coefficients[first:], u, asc=True) for first in range(len(coefficients))]
        assert all(abs(value) < 2 for value in partial_sums), f"{polynomial.name} overflows"
    return [int(mp.nint(mp.ldexp(value, FIXED_POINT))) for value in reversed(coefficients)], error


def words(value: int, count: int) -> list[str]:
    return [f"0x{value >> 32 * index & 0xFFFF_FFFF:08x}" for index in reversed(range(count))]


def print_array(comment: str, declaration: str, items: Iterable[str]) -> None:
    lines = textwrap.wrap(", ".join(item.replace(" ", "~") for item in items) + ",", 106)
    body = "".join(f"    {line.replace('~', ' ')}\n" for line in lines)
    print(f"\n// {comment}\nstatic const {declaration} = {{\n{body}}};")


def main() -> None:
    print("// Written by double_coefficients.py. Change that, and run it again.\n\n#pragma once\n")
    for name, value in CONSTANTS.items():
        fraction, exponent = mp.frexp(value)
        head, tail = divmod(int(mp.nint(mp.ldexp(fraction, 96))), 2**32)
        print(f"#define {name} ((precise){{{{0x{head:016x}, {exponent - 1}, 0}}, 0x{tail:08x}}})")

    with mp.workprec(1400):
        digits = words(int(mp.ldexp(2 / mp.pi, 37 * 32)), 39)
    print_array("2 / pi in base 2^32, after two words of zeros.", "uint32_t two_over_pi_words[]", digits)

    steps = [words(int(mp.nint(mp.ldexp(mp.log(mp.mpf(128) / k), 85))), 3) for k in range(64, 129)]
    rows = ["{" + ", ".join(step) + "}" for step in steps]
    print_array("log(128 / k) in Q85, for k from 64 to 128.", "uint32_t log_steps[][3]", rows)

    for polynomial in POLYNOMIALS:
        terms, error = fit(polynomial)
        comment = f"{polynomial.formula}, with P good to 2^{float(mp.log(error, 2)):.1f}."
        print_array(comment, f"int64_t {polynomial.name}_terms[]", (f"{term:#x}ll" for term in terms))


if __name__ == "__main__":
    main()
