"""Prints coefficients.h: `python float_coefficients.py > coefficients.h`. Needs mpmath.

Each polynomial is a weighted minimax fit, found by Lawson's iteration on Chebyshev nodes. Its coefficients
are rounded to float from the lowest up, and the rest are fitted again after each, to absorb the rounding.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import mpmath
import numpy as np
from numpy.typing import NDArray

mp: Any = mpmath.mp
mp.prec = 300

Function = Callable[[Any], Any]
Vector = NDArray[np.float64]

NODES = 400
LAWSON_STEPS = 200


@dataclass(frozen=True)
class Polynomial:
    """`weight` turns an error in the polynomial into the relative error of what `formula` computes."""

    name: str
    formula: str
    terms: int
    interval: tuple[float, float]
    target: Function
    weight: Function


def odd(
    name: str, formula: str, terms: int, limit: float, function: Function, *, first_power: int = 3
) -> Polynomial:
    """P, such that function(x) = x + x^first_power P(x^2) for |x| up to `limit`."""
    return Polynomial(
        name, formula, terms, (0, limit**2),
        lambda z: (function(mp.sqrt(z)) - mp.sqrt(z)) / mp.sqrt(z) ** first_power,
        lambda z: mp.sqrt(z) ** first_power / function(mp.sqrt(z)),
    )  # fmt: skip


def erfc_target(q: Any) -> Any:
    x = 4 / (1 - q) - 2
    return mp.erfc(x) * mp.exp(x * x) * (x + 2)


POLYNOMIALS = [
    Polynomial(
        "exp", "exp(x) - 1 = x + x^2 P(x)", 6, (-0.348, 0.348),
        lambda x: (mp.expm1(x) - x) / x**2, lambda x: x**2 / mp.expm1(x),
    ),
    Polynomial(
        "long_exp", "exp(x) = 1 + x + x^2 / 2 + x^3 P(x)", 5, (-0.694, 0.694),
        lambda x: (mp.expm1(x) - x - x**2 / 2) / x**3, lambda x: x**3 / mp.exp(x),
    ),
    Polynomial(
        "exp2", "2^x = 1 + x P(x)", 6, (-0.5, 0.5), lambda x: (2**x - 1) / x, lambda x: x / 2**x,
    ),
    Polynomial(
        "tanh", "(exp(2 x) - 1) / 2 = x + x^2 + x^3 P(x)", 4, (-0.174, 0.174),
        lambda x: (mp.expm1(2 * x) / 2 - x - x**2) / x**3, lambda x: 2 * x**3 / mp.expm1(2 * x),
    ),
    Polynomial(
        "short_log", "log(1 + x) = x - x^2 / 2 - x^3 P(x)", 7, (-0.293, 0.4143),
        lambda x: (x - x**2 / 2 - mp.log1p(x)) / x**3, lambda x: x**3 / mp.log1p(x),
    ),
    Polynomial(
        "log", "log(1 + x) = x + x^2 P(x)", 9, (-0.293, 0.4143),
        lambda x: (mp.log1p(x) - x) / x**2, lambda x: x**2 / mp.log1p(x),
    ),
    Polynomial(
        "atanh", "atanh(x) = x + x^3 / 3 + x^5 P(x^2)", 3, (0, 0.1716**2),
        lambda z: (mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 1 - z / 3) / z**2, lambda z: z**2,
    ),
    odd("sin", "sin(x) = x + x^3 P(x^2)", 3, 0.8, mp.sin),
    Polynomial(
        "cos", "cos(x) = 1 + x^2 P(x^2)", 4, (0, 0.8**2),
        lambda z: (mp.cos(mp.sqrt(z)) - 1) / z, lambda z: z / mp.cos(mp.sqrt(z)),
    ),
    odd("asin", "asin(x) = x + x^3 P(x^2)", 5, 0.5, mp.asin),
    odd("atan", "atan(x) = x + x^3 P(x^2)", 8, 1, mp.atan),
    odd("erf", "erf(x) = x + x P(x^2)", 7, 1, mp.erf, first_power=1),
    Polynomial(
        "erfc", "erfc(x) = exp(-x^2) P(q) / (x + 2), where q = (x - 2) / (x + 2)", 8, (-0.6, 0.68),
        erfc_target, lambda q: 1 / erfc_target(q),
    ),
    Polynomial(
        "lgamma", "lgamma(2 + x) = x P(x)", 10, (-0.5, 0.5),
        lambda x: mp.loggamma(2 + x) / x, lambda x: x / mp.loggamma(2 + x),
    ),
]  # fmt: skip

# A name, a value, and the number of floats whose sum stands for it.
CONSTANTS = [
    ("LN2", mp.log(2), 2),
    ("LN10", mp.log(10), 2),
    ("LOG2_E", 1 / mp.log(2), 2),
    ("LOG10_E", 1 / mp.log(10), 2),
    ("LOG10_2", mp.log10(2), 2),
    ("HALF_PI", mp.pi / 2, 3),
    ("INVERSE_PI", 1 / mp.pi, 2),
    ("THIRD", mp.mpf(1) / 3, 2),
    ("LOG_PI", mp.log(mp.pi), 1),
    ("HALF_LOG_2PI", mp.log(2 * mp.pi) / 2, 1),
]


def minimax(basis: Vector, target: Vector) -> Vector:
    emphasis = np.ones(len(target))
    solution = np.zeros(basis.shape[1])
    for _ in range(LAWSON_STEPS):
        root = np.sqrt(emphasis)
        solution = np.linalg.lstsq(basis * root[:, None], target * root, rcond=None)[0].astype(np.float64)
        emphasis *= np.abs(basis @ solution - target)
        emphasis /= emphasis.max()
    return solution


def fit(polynomial: Polynomial) -> tuple[list[float], float]:
    """The coefficients, lowest first, and the worst weighted error."""
    low, high = polynomial.interval
    nodes = (low + high) / 2 + (high - low) / 2 * np.cos(np.pi * (np.arange(NODES) + 0.5) / NODES)
    weight = np.array([abs(float(polynomial.weight(mp.mpf(node)))) for node in nodes])
    residual = weight * np.array([float(polynomial.target(mp.mpf(node))) for node in nodes])
    basis = weight[:, None] * nodes[:, None] ** np.arange(polynomial.terms)
    coefficients = []
    for power in range(polynomial.terms):
        coefficients.append(float(np.float32(minimax(basis[:, power:], residual)[0])))
        residual -= coefficients[-1] * basis[:, power]
    return coefficients, float(np.abs(residual).max())


def literal(value: float) -> str:
    digits, exponent = value.hex().split("p")
    return f"{digits.rstrip('0')}p{exponent}f"


def main() -> None:
    print("// Written by float_coefficients.py. Change that, and run it again.\n\n#pragma once\n")
    print("// NAME is the nearest float. NAME_LOW and NAME_LOWEST are what it leaves out.")
    for name, value, parts in CONSTANTS:
        for suffix in ["", "_LOW", "_LOWEST"][:parts]:
            part = float(np.float32(float(value)))
            print(f"#define {name}{suffix} ({literal(part)})")
            value -= part

    fraction = int(2 / mp.pi * 2**224)
    words = ", ".join(f"0x{fraction >> shift & 0xFFFFFFFF:08x}" for shift in range(224, -1, -32))
    print("\n// 2 / pi in base 2^32, starting with its integer part.")
    print(f"#define TWO_OVER_PI_WORDS \\\n    {words}")

    for polynomial in POLYNOMIALS:
        coefficients, error = fit(polynomial)
        low, high = polynomial.interval
        print(f"\n// {polynomial.formula}")
        print(f"// P on [{low:.4g}, {high:.4g}], for a relative error of 2^{np.log2(error):.1f}.")
        print(f"static inline float {polynomial.name}_polynomial(float x) {{")
        print(f"    float sum = {literal(coefficients[-1])};")
        for coefficient in reversed(coefficients[:-1]):
            print(f"    sum = fused(sum, x, {literal(coefficient)});")
        print("    return sum;\n}")


if __name__ == "__main__":
    main()
