"""The built-ins of double and half. tests/firmware/math measures the double functions' accuracy."""

import math
import re
from fractions import Fraction

import numpy as np
import pytest

from tests.firmware.math import double_table, evaluation
from tests.firmware.math.test_double_functions import exact_functions

from .harness import INTEGERS, Check, elementwise, identical, on_host, signed, type_name, unsigned, verify
from .math_table import FUNCTIONS, LGAMMA
from .samples import integers
from .test_convert import ROUNDINGS, saturated

EVERY_HALF = np.arange(2**16).astype(np.uint16).view(np.float16)
ONLY_IN_C = re.compile("nearbyint|llround|nexttoward")
REALS = [np.float16, np.float32, np.float64]
both_types = pytest.mark.parametrize("kind", [np.float64, np.float16])


@pytest.fixture(autouse=True)
def quiet_numpy():
    with np.errstate(all="ignore"):
        yield


def reals(random, kind, count):
    """Special values, and numbers at and beside the narrower types' ties and the integers' limits."""
    ties = [*(1 + 2.0 ** -np.array([11, 24])), 65520, 2**-25, 2**-150, 2**128 - 2**103, 0.5, 2.5]
    edges = [*ties, *(2.0 ** np.array([7, 8, 15, 16, 31, 32, 63, 64]))]
    values = double_table.mixed(random, count, 100, edges)
    values[: len(double_table.SPECIAL_DOUBLES)] = double_table.SPECIAL_DOUBLES
    return random.permutation(values).astype(kind)


def exactly(target, expression, operands, expected):
    """`$` in the expression stands for the width."""
    forms = {width: expression.replace("$", str(width) * (width > 1)) for width in target.widths()}
    return [elementwise(form, operands, expected, n, real=expected.dtype.type) for n, form in forms.items()]


def test_double_functions_are_those_of_the_c_library(target, random):
    jobs = [evaluation.Job(f.single.call, f.operands(random, target.count)) for f in double_table.FUNCTIONS]
    jobs += [job for job in exact_functions(random, target.count)[0] if not ONLY_IN_C.match(job.expression)]
    jobs = [job._replace(operands=[x[-target.count // 2 :] for x in job.operands]) for job in jobs]
    checks = []
    for job, expected in zip(jobs, evaluation.on_host(jobs), strict=True):
        call = job.expression.replace("+ 0.0", "+ 0").replace("), ", "); ")
        checks += exactly(target, f"({{ double$ real; int$ whole; {call}; }})", job.operands, expected)
    target.verify(checks)


def half_checks(random, x, widths):
    """Within an ulp, and correctly rounded where the float function is."""
    checks = []
    for function in [*FUNCTIONS, LGAMMA]:
        second = (
            random.integers(-30, 30, len(x), np.int32)
            if function.second is np.int32
            else random.permutation(x)
        )
        operands = [np.abs(x) if function is LGAMMA else x, second][: 1 + bool(function.second)]
        exact = function.exact(operands)
        if function.name == "nextafter":
            exact = np.where(x == second, second, np.nextafter(x, second)).astype(np.float64)

        def accepts(got, exact, function=function):
            return function.errors(got, exact) <= (1 if function.limit else 0.5)

        checks += [
            elementwise(function.call, operands, exact, width, accepts, np.float16) for width in widths()
        ]
    return checks


def test_half_functions_are_within_an_ulp_of_every_half(random):
    quiet = np.where(np.isnan(EVERY_HALF), np.float16("nan"), EVERY_HALF)
    verify(on_host, half_checks(random, quiet, lambda: [1]))


def test_half_functions_take_vectors(target, random):
    target.verify(half_checks(random, reals(random, np.float16, target.count), target.widths))


def directed(value, kind, suffix):
    """Rounds a Python number, comparing exactly."""
    if not math.isfinite(value) or not value:
        return kind(value)
    guess = kind(float(value))
    around = [np.nextafter(guess, kind(-np.inf)), guess, np.nextafter(guess, kind(np.inf))]
    below, above = max(x for x in around if float(x) <= value), min(x for x in around if float(x) >= value)

    def distance(x):
        size = Fraction(float(x)) if np.isfinite(x) else int(np.sign(x)) * 2 ** np.finfo(kind).maxexp
        return abs(size - Fraction(value)), x.view(unsigned(kind)) % 2

    choices = {"_rtz": min(below, above, key=abs), "_rtp": above, "_rtn": below}
    return np.copysign(choices.get(suffix, min(below, above, key=distance)), kind(-1 if value < 0 else 1))


def test_half_arithmetic_and_fma_round_once(target, random):
    a, b, c = (reals(random, np.float16, target.count) for _ in range(3))
    # Each product is a tie, which only the tiny addend decides.
    a[:24], b[:24], c[:24] = 1025 + 2 * np.arange(24), 3, np.tile([2**-24, -(2**-24)], 12)
    results = {"+": a + b, "-": a - b, "*": a * b, "/": a / b}
    checks = [exactly(target, f"a {sign} b", [a, b], result) for sign, result in results.items()]
    rough = a.astype(np.float64) * b + c
    fused = [
        directed(Fraction(x) * Fraction(y) + Fraction(z), np.float16, "")
        if np.isfinite(near) and near
        else near
        for x, y, z, near in zip(a.tolist(), b.tolist(), c.tolist(), rough, strict=True)
    ]
    checks.append(exactly(target, "fma(a, b, c)", [a, b, c], np.array(fused, np.float16)))
    target.verify([check for each in checks for check in each])


@both_types
def test_conversions_round_as_asked(target, random, kind):
    checks = []
    pairs = [(source, kind) for source in INTEGERS + REALS] + [(kind, np.float32)]
    for source, result in pairs:
        x = (reals if source in REALS else integers)(random, source, target.count)
        for suffix in ROUNDINGS:
            expected = np.array([directed(value, result, suffix) for value in x.tolist()], result)
            checks += exactly(target, f"convert_{type_name(result)}${suffix}(a)", [x], expected)
    x = reals(random, kind, target.count)
    for result in INTEGERS:
        for suffix, rounding in ROUNDINGS.items():
            expected = saturated(map(rounding, np.nan_to_num(x.astype(np.float64)).tolist()), result)
            checks += exactly(target, f"convert_{type_name(result)}$_sat{suffix}(a)", [x], expected)
    target.verify(checks)


def test_doubles_are_stored_as_halves_with_one_rounding(target, random):
    x, checks = reals(random, np.float64, target.count), []
    for suffix in ROUNDINGS:
        expected = np.array([directed(value, np.float16, suffix) for value in x.tolist()], np.float16)
        checks += exactly(
            target, f"({{ half$ h; vstore_half${suffix}(a, 0, (half *)&h); h; }})", [x], expected
        )
    target.verify(checks)


@both_types
def test_relations_selections_and_the_other_exact_functions(target, random, kind):
    a, b = (reals(random, kind, target.count) for _ in range(2))
    b[::5], choice = a[::5], integers(random, signed(kind), target.count)
    truths = {
        "isequal(a, b)": a == b, "isless(a, b)": a < b, "isgreaterequal(a, b)": a >= b,
        "isunordered(a, b)": np.isnan(a) | np.isnan(b), "isinf(a)": np.isinf(a), "signbit(a)": np.signbit(a),
        "isnormal(a)": np.isfinite(a) & (np.abs(a) >= np.finfo(kind).tiny), "isnan(a)": np.isnan(a),
    }  # fmt: skip
    checks = []
    for call, truth in truths.items():
        checks.append(elementwise(call, [a, b], np.int32(truth), 1))
        checks += [elementwise(call, [a, b], -truth.astype(signed(kind)), n) for n in target.vector_widths()]
    checks.append(elementwise("select(a, b, c)", [a, b, choice], np.where(choice < 0, b, a), 4, real=kind))
    fraction = np.minimum(a - np.floor(a), np.nextafter(kind(1), kind(0)))
    for call, expected in {
        f"({{ {type_name(kind)}$ whole; fract(a, &whole); }})": np.where(
            np.isinf(a) | (a == 0), np.copysign(kind(0), a), fraction
        ),
        "sign(a)": np.where(a == 0, a, np.nan_to_num(np.sign(a))),
        "fabs(a)": np.abs(a),
        f"nan(as_{type_name(unsigned(kind))}$(a))": a * kind("nan"),
    }.items():
        checks += exactly(target, call, [a], expected)
    target.verify(checks)


@both_types
def test_common_and_geometric_functions(target, random, kind):
    info = np.finfo(kind)
    p, q = random.uniform(-1, 1, (2, target.count, 3)).astype(kind)
    x, y = p.astype(np.longdouble), q.astype(np.longdouble)
    scale = np.exp2(random.integers(info.minexp + 8, info.maxexp - 2, (target.count, 1))).astype(kind)
    norm = np.linalg.norm(x, axis=1, keepdims=True)

    def close(got, exact):
        return np.abs(got - exact) <= 4 * info.eps * np.maximum(np.abs(exact), 1)

    def close_scaled(got, exact):
        return close(got / scale, exact)

    target.verify([
        Check("dot(a, b)", [p, q], (x * y).sum(axis=1, keepdims=True), close, kind),
        Check("cross(a, b)", [p, q], np.cross(x, y), close, kind),
        Check("distance(a, b)", [p, q], np.linalg.norm(x - y, axis=1, keepdims=True), close, kind),
        Check("length(a)", [p * scale], norm, close_scaled, kind),
        Check("normalize(a)", [p * scale], x / norm, close, kind),
        Check("mix(a, b, fabs(a))", [p, q], x + (y - x) * abs(x), close, kind),
        Check("mad(a, b, a)", [p, q], x * y + x, close, kind),
        Check("clamp(a, -fabs(b), fabs(b))", [p, q], np.clip(p, -abs(q), abs(q)), identical, kind),
        Check("degrees(a)", [p], np.degrees(x), close, kind),
    ])  # fmt: skip


def test_kernels_take_doubles_and_halves_as_arguments_and_print_them(device):
    source = """
        #pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void axpy(double a, half h, double2 v, global double *x, global half *y) {
            local double copied[4];
            event_t event = async_work_group_copy(copied, x, 4, 0);
            wait_group_events(1, &event);
            size_t i = get_global_id(0);
            x[i] = a * sub_group_reduce_add(copied[i]) + sub_group_shuffle(copied[i], 3 - i) + v.y;
            y[i] = sub_group_scan_inclusive_max(y[i] * h);
            if (i == 0) printf("%.17g %.3v2lf %g\\n", a, v, h);
        }"""
    x, y = np.array([1, 2, 3, 2.0**-40]), np.array([1, 3, 2, 5], np.float16)
    expected = 0.1 * x.sum() + x[::-1] + 1e-3
    result = device.launch(
        source, "axpy", 4, 4, 0.1, np.float16(1.5), (7, 1e-3), x, y, options="-cl-std=CL3.0"
    )
    assert (x.tolist(), y.tolist()) == (expected.tolist(), [1.5, 4.5, 4.5, 7.5])
    assert result.console == "0.10000000000000001 7.000,0.001 1.5\n"
