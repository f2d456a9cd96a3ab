"""The math functions, against double precision. The dense sweeps run the GPU's bitcode on the host."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from .harness import WHOLE_VECTORS, Check, elementwise, evaluate, on_device, on_host, type_name, verify
from .math_table import BY_NAME, FUNCTIONS, HALF_LIMIT, LGAMMA, REDUCED, ulps
from .samples import FLOAT, SPECIAL_FLOATS, floats, integers


def check_of(function, operands, width=1):
    def accepts(got, exact):
        return function.errors(got, exact) <= function.limit

    return elementwise(function.call, operands, function.exact(operands), width, accepts)


def sweep(random, count):
    checks = [check_of(function, function.operands(random, count)) for function in FUNCTIONS]
    return [*checks, check_of(LGAMMA, [np.abs(LGAMMA.operands(random, count)[0])])]


def test_ulps_counts_what_the_specification_counts():
    got = np.array([1 + 2**-22, 1, 2**-149, np.inf, FLOAT.max, -0.0, np.nan, 1], np.float32)
    exact = np.array([1, 1 - 2**-25, 3 * 2**-149, 1e39, np.inf, 0, 1, np.nan])
    assert ulps(got, exact).tolist() == [2, 0.5, 2, 0, np.inf, np.inf, np.inf, np.inf]


def test_a_wrong_result_is_reported():
    x = np.ones(1, np.float32)
    with pytest.raises(AssertionError, match="1 of 1 are wrong"):
        verify(on_host, [replace(check_of(BY_NAME["exp"], [x]), expression="exp(a) * 1.000001f")])


def test_every_function_is_within_its_limit_over_a_dense_sweep(random):
    verify(on_host, sweep(random, 200_000))


@pytest.mark.soak
def test_every_function_is_within_its_limit_over_a_long_sweep(random):
    """With `-s`, prints the worst errors, for the manual."""
    functions = [*FUNCTIONS, LGAMMA]
    worst = np.zeros(len(functions))
    for _ in range(10):
        checks = sweep(random, 250_000)
        results = zip(functions, evaluate(on_host, checks), checks, strict=True)
        worst = np.maximum(worst, [f.errors(got, check.expected).max() for f, got, check in results])
    print(", ".join(f"{function.name} {error:.2f}" for function, error in zip(functions, worst, strict=True)))
    assert [f.name for f, error in zip(functions, worst, strict=True) if error > f.limit] == []


def test_every_function_is_within_its_limit_on_the_rtl(device, random):
    verify(on_device(device), sweep(random, 200))


def test_pow_is_within_an_ulp_even_of_the_largest_floats(random):
    x, y = np.float32(2 ** random.uniform(120, 128, 1000)), np.float32(random.uniform(-1, 1, 1000))
    verify(on_host, [check_of(replace(BY_NAME["pow"], limit=1), [x, y])])


def test_a_kernel_built_for_fast_math_does_not_loosen_the_library(device, random):
    x = random.uniform(0.1, 40, 64).astype(np.float32)
    calls = {"exp": [x], "log": [x], "sin": [x * 1e4], "cbrt": [x], "pow": [x, x[::-1] / 2]}
    checks = [check_of(BY_NAME[name], operands) for name, operands in calls.items()]
    verify(on_device(device, "-cl-fast-relaxed-math -cl-denorms-are-zero"), checks)


def test_a_kernel_may_give_its_own_functions_the_names_that_c_uses(device):
    source = "float expf(float x) { return -x; } kernel void both(global float *x) { *x = expf(exp(*x)); }"
    x = np.ones(1, np.float32)
    device.launch(source, "both", (1,), (1,), x)
    assert x[0] == pytest.approx(-math.e)


def whole_vectors(function, random, count):
    return [x[-count:] for x in function.operands(random, count)]


def test_vector_forms_are_within_the_limits(target, random):
    target.verify([
        check_of(function, whole_vectors(function, random, target.count), width)
        for function in FUNCTIONS for width in target.vector_widths()
    ])  # fmt: skip


def test_half_and_native_forms_are_within_the_limit_for_half(target, random):
    checks = []
    for prefix in ["half_", "native_"]:
        for function in REDUCED:
            reduced = replace(function, name=prefix + function.name, limit=HALF_LIMIT)
            operands = [x[: len(x) - len(x) % WHOLE_VECTORS] for x in function.operands(random, target.count)]
            checks += [check_of(reduced, operands, width) for width in target.widths()]
    target.verify(checks)


def test_lgamma_of_a_negative_number_has_a_small_absolute_error(random):
    def accepts(got, exact):
        return (ulps(got, exact) <= LGAMMA.limit) | np.isclose(got, exact, rtol=0, atol=2**-17)

    x = -np.abs(LGAMMA.operands(random, 200_000)[0])
    verify(on_host, [elementwise("lgamma(a)", [x], LGAMMA.exact([x]), 1, accepts)])


def test_results_that_people_expect_to_be_exact_are():
    def exactly(expression, *columns):
        *operands, expected = (np.array(column, np.float32) for column in columns)
        return elementwise(expression, operands, expected, 1)

    powers = [(x, y, x**y) for x in range(-40, 41) for y in range(25) if abs(x**y) < 2**24]
    exponents, roots = np.arange(-149.0, 128), np.arange(-255.0, 256)
    verify(on_host, [
        exactly("pow(a, b)", *zip(*powers, strict=True)),
        exactly("exp2(a)", exponents, 2**exponents),
        exactly("log2(a)", 2**exponents, exponents),
        exactly("exp10(a)", range(11), 10.0 ** np.arange(11)),
        exactly("log10(a)", 10.0 ** np.arange(11), range(11)),
        exactly("cbrt(a)", roots**3, roots),
        exactly("tgamma(a)", range(1, 15), [math.factorial(n) for n in range(14)]),
        exactly("hypot(a, b)", [3, 5], [4, 12], [5, 13]),
        exactly("exp(a) * cos(a) * cosh(a) * cospi(a) * erfc(a)", [0, -0.0], [1, 1]),
        exactly("tanh(a) * erf(a)", [np.inf, -np.inf, 20], [1, 1, 1]),
        exactly("erfc(a)", [-np.inf], [2]),
        exactly("atanpi(a)", [np.inf, -np.inf], [0.5, -0.5]),
        exactly("asinpi(a) + acospi(a)", [-1, 0, 1], [0.5, 0.5, 0.5]),
        exactly("atan2pi(a, b)", [0, -0.0, 1], [-1, -0.0, 0], [1, -1, 0.5]),
        exactly("atan2pi(a, b)", [np.inf, np.inf], [np.inf, -np.inf], [0.25, 0.75]),
        exactly("tanpi(a)", [1, 2, -1, -2, 0.5, 1.5, -0.5], [-0.0, 0, 0, -0.0, np.inf, -np.inf, -np.inf]),
        exactly("sinpi(a)", [1, 2, -1, -2, 0.5, 1.5], [0, 0, -0.0, -0.0, 1, -1]),
        exactly("cospi(a)", [0.5, 1.5, -0.5, 1], [0, 0, 0, -1]),
    ])  # fmt: skip


def _quotient_bits(x, y):
    if not (math.isfinite(x) and math.isfinite(y) and y):
        return 0
    return int(math.copysign(abs(round(Fraction(x) / Fraction(y))) % 128, x * math.copysign(1, y)))


def test_functions_with_a_second_result_give_both(target, random):
    x = np.concatenate([SPECIAL_FLOATS, floats(random, target.count)])[: target.count]
    y, wide = floats(random, target.count), x.astype(np.float64)
    with np.errstate(all="ignore"):
        fraction = np.minimum((x - np.floor(x)), np.nextafter(np.float32(1), 0))
        fraction = np.where(np.isinf(x) | (x == 0), np.copysign(0, x), fraction)
        sign = np.where(x > 0, 1, np.where(x == np.floor(x), 0, 1 - 2 * (np.floor(x) % 2)))
        mantissa, exponent = np.frexp(x)
        cases = [
            ("fract(a, &second)", fraction, np.floor(x), 0),
            ("modf(a, &second)", *np.modf(x), 0),
            ("frexp(a, &second)", mantissa, np.where(np.isfinite(x), exponent, 0).astype(np.int32), 0),
            ("sincos(a, &second)", np.sin(wide), np.cos(wide), 4),
            ("lgamma_r(fabs(a), &second)", LGAMMA.exact([np.abs(x)]), None, LGAMMA.limit),
            ("lgamma_r(a, &second)", None, np.where(np.isnan(x), 1, sign).astype(np.int32), 0),
            ("remquo(a, b, &second)", BY_NAME["remainder"].exact([x, y]),
             np.array(list(map(_quotient_bits, x.tolist(), y.tolist())), np.int32), 0),
        ]  # fmt: skip
    checks = []
    for call, first, second, limit in cases:
        kind = np.float32 if second is not None and second.dtype.kind == "f" else np.int32
        for width in target.widths():
            for ending, expected in [("", first), ("second;", second)]:
                if expected is not None:
                    checks.append(elementwise(
                        f"({{ {type_name(kind, width)} second; {call}; {ending} }})", [x, y], expected, width,
                        lambda got, exact, limit=limit: ulps(got, exact.astype(np.float64)) <= limit,
                    ))  # fmt: skip
    target.verify(checks)


def test_fma_ilogb_nan_and_the_forms_with_a_scalar(target, random):
    x, y = (floats(random, target.count) for _ in range(2))
    n = random.integers(-160, 160, target.count, np.int32)
    # The error of a rounded product is exact, and zero to an unfused multiply and add.
    p, q = random.uniform(1, 2, (2, target.count)).astype(np.float32)
    error = p.astype(np.float64) * q - p * q
    exponent = np.select([x == 0, ~np.isfinite(x)], [-(2**31), 2**31 - 1], np.frexp(x)[1] - 1).astype(
        np.int32
    )
    checks = []
    for width in target.widths():
        checks += [
            elementwise(f"{f}(a, b, c)", [p, q, -p * q], error.astype(np.float32), width)
            for f in ["fma", "mad"]
        ]
    for width in target.vector_widths():
        rows, column, shift = x.reshape(-1, width), y[::width, None], n[::width, None]
        with np.errstate(all="ignore"):
            checks += [
                elementwise("ilogb(a)", [x], exponent, width),
                elementwise("nan(a)", [integers(random, np.uint32, target.count)], x * np.nan, width),
                Check("fmin(a, b) + 0", [rows, column], np.fmin(rows, column) + 0),
                Check("fmax(a, b) + 0", [rows, column], np.fmax(rows, column) + 0),
                Check("ldexp(a, b)", [rows, shift], np.ldexp(rows, shift)),
            ]
    target.verify(checks)
