"""The double functions: against mpmath where they round, and against the host's where they are exact."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from tests.firmware.opencl.builtins.harness import identical

from .double_table import FUNCTIONS, SPECIAL_DOUBLES, mixed, ulps
from .evaluation import Job, on_host, on_rtl

LIMIT = 1


@pytest.fixture
def random():
    return np.random.default_rng(2024)


def function_jobs(random, count):
    return [Job(function.single.call, function.operands(random, count)) for function in FUNCTIONS]


def worst_errors(jobs):
    """For each function, its worst error and the operands of that."""
    worst = {}
    for function, job, got in zip(FUNCTIONS, jobs, on_host(jobs), strict=True):
        errors = function.errors(got, job.operands)
        if function.name == "lgamma":
            # Where gamma is about 1 for a negative number, only the absolute error is small.
            near_root = (job.operands[0] < -2) & (np.abs(got) < 0.5)
            errors[near_root] *= 2 * np.abs(got[near_root])
        worst[function.name] = errors.max(), [x[errors.argmax()].item() for x in job.operands]
    return worst


def assert_identical(jobs, results, references):
    for job, got, expected in zip(jobs, results, references, strict=True):
        for row in np.flatnonzero(~identical(got, np.asarray(expected, job.result_type))):
            operands = [x[row].item() for x in job.operands]
            pytest.fail(f"{job.expression} of {operands} gave {got[row]}, not {expected[row]}")


def test_ulps_counts_what_the_specification_counts():
    cases = [(1 + 2**-51, 1), (5e-324, 15e-324), (math.inf, 2**1030), (-0.0, 1e-300), (math.nan, 1)]
    assert list(itertools.starmap(ulps, cases)) == [2, 2, 0, math.inf, math.inf]


@pytest.mark.parametrize("count", [500, pytest.param(20_000, marks=pytest.mark.soak)])
def test_every_function_is_within_an_ulp(random, count):
    """With `-s`, prints the worst errors, for the manual."""
    worst = worst_errors(function_jobs(random, count))
    print(", ".join(f"{name} {error:.2f}" for name, (error, _) in worst.items()))
    assert {name: case for name, case in worst.items() if case[0] >= LIMIT} == {}


def exact_cases():
    powers = [(x, y, x**y) for x in range(-40, 41) for y in range(54) if abs(x**y) < 2**53]
    powers += [(10, y, 10**y) for y in range(23)] + [(2, y, 2.0**y) for y in range(-1074, 1024, 7)]
    powers += [(x * x, 1.5, x**3) for x in range(2, 2000, 37)]
    exponents, roots, decades = np.arange(-1074.0, 1024), np.arange(-208063.0, 208064, 1013), np.arange(23)
    tens = [10 ** int(n) for n in decades]
    return {
        "pow(a, b)": list(zip(*powers, strict=True)),
        "exp2(a)": [exponents, 2**exponents],
        "log2(a)": [2**exponents, exponents],
        "exp10(a)": [decades, tens],
        "log10(a)": [tens, decades],
        "cbrt(a)": [[*roots**3, 27 * 2.0**900], [*roots, 3 * 2.0**300]],
        "rsqrt(a)": [4 ** exponents[600:1500], 2 ** -exponents[600:1500]],
        "tgamma(a)": [range(1, 24), [math.factorial(n) for n in range(23)]],
        "lgamma(a)": [[1, 2], [0, 0]],
        "hypot(a, b)": [[3, 5, 3 * 2.0**1000], [4, 12, 2.0**1002], [5, 13, 5 * 2.0**1000]],
        "sinpi(a)": [[1, -1, 0.5, 1.5], [0, -0.0, 1, -1]],
        "tanpi(a)": [[0.25, 0.75, 0.5], [1, -1, np.inf]],
        "atan2pi(a, b)": [[1, 1, -0.0], [1, -1, -1], [0.25, 0.75, -1]],
    }


def test_results_that_a_double_can_hold_are_exact():
    cases = {call: [np.array(x, np.float64) for x in columns] for call, columns in exact_cases().items()}
    jobs = [Job(call, columns[:-1]) for call, columns in cases.items()]
    assert_identical(jobs, on_host(jobs), [columns[-1] for columns in cases.values()])


def _remainder(x, y):
    return math.remainder(x, y) if math.isfinite(x) and y else math.nan


def _quotient_bits(x, y):
    if not (math.isfinite(x) and math.isfinite(y) and y):
        return 0
    return abs(round(Fraction(x) / Fraction(y))) % 128 * (1 if (x < 0) == (y < 0) else -1)


def exact_functions(random, count):
    """Jobs, and what numpy or Python gives for them."""
    edges = (0.5, 1, 1.5, 2.5, 3, 2**51 + 0.5, 2**52, 2.0**-1022)
    x, y = (
        np.concatenate([grid.ravel(), mixed(random, count, 100, edges)])
        for grid in np.meshgrid(SPECIAL_DOUBLES, SPECIAL_DOUBLES)
    )
    n = random.integers(-(2**31), 2**31, len(x), np.int32) >> random.integers(0, 32, len(x), np.int32)
    ordinary = np.isfinite(x) & (x != 0)
    with np.errstate(all="ignore"):
        (fraction, whole), (mantissa, exponent), single = np.modf(x), np.frexp(x), x.astype(np.float32)
        rounded = np.where(abs(fraction) >= 0.5, whole + np.sign(x), whole)
        toward = np.where(single == y, y, np.nextafter(single, np.float32(np.inf * (y - single))))
        cases = [
            ("floor(a)", [x], np.floor(x)), ("ceil(a)", [x], np.ceil(x)), ("trunc(a)", [x], whole),
            ("rint(a)", [x], np.rint(x)), ("nearbyint(a)", [x], np.rint(x)), ("round(a)", [x], rounded),
            ("llround(a)", [x[abs(x) < 2**63]], rounded[abs(x) < 2**63].astype(np.int64)),
            ("modf(a, &real)", [x], fraction), ("modf(a, &real), real", [x], whole),
            ("frexp(a, &whole)", [x], mantissa), ("frexp(a, &whole), whole", [x], exponent * ordinary),
            ("ldexp(a, b)", [x, n], np.ldexp(x, n)),
            ("logb(a)", [x], np.where(ordinary, exponent - 1, np.log(abs(x)))),
            ("ilogb(a)", [x], np.int32(np.select([ordinary, x == 0], [exponent - 1, -(2**31)], 2**31 - 1))),
            ("nextafter(a, b)", [x, y], np.where(x == y, y, np.nextafter(x, y))),
            ("nexttowardf(a, b)", [single, y], toward.astype(np.float32)),
            ("fmin(a, b) + 0.0", [x, y], np.fmin(x, y) + 0), ("fmax(a, b) + 0.0", [x, y], np.fmax(x, y) + 0),
            ("fdim(a, b)", [x, y], np.where(x <= y, 0, x - y)), ("copysign(a, b)", [x, y], np.copysign(x, y)),
            ("fmod(a, b)", [x, y], np.fmod(x, y)),
            ("remainder(a, b)", [x, y], np.array(list(map(_remainder, x.tolist(), y.tolist())))),
            ("remquo(a, b, &whole), whole", [x, y], np.vectorize(_quotient_bits, [np.int32])(x, y)),
        ]  # fmt: skip
    return [Job(call, operands, result.dtype.type) for call, operands, result in cases], [c[2] for c in cases]


def test_exact_functions_agree_with_the_hosts(random):
    jobs, expected = exact_functions(random, 20_000)
    assert_identical(jobs, on_host(jobs), expected)


def test_the_rtl_gives_the_bits_that_the_host_does(random):
    jobs = []
    for job in function_jobs(random, 100) + exact_functions(random, 600)[0]:
        rows = random.choice(len(job.operands[0]), 32)
        jobs.append(job._replace(operands=[x[rows] for x in job.operands]))
    assert_identical(jobs, on_rtl(jobs), on_host(jobs))
