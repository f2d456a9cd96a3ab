"""Software arithmetic and conversions, compiled for the host. test_arithmetic.py has them on the RTL."""

import math

import numpy as np
import pytest
import softfloatpy as softfloat

from tests.firmware.test_arithmetic import floats, pairs, patterns

from .evaluation import Job, on_host, on_rtl
from .test_double_functions import assert_identical

OPERATIONS = {
    "__adddf3(a, b)": softfloat.f64_add,
    "__subdf3(a, b)": softfloat.f64_sub,
    "__muldf3(a, b)": softfloat.f64_mul,
    "__divdf3(a, b)": softfloat.f64_div,
    "sqrt(a)": softfloat.f64_sqrt,
    "fma(a, b, c)": softfloat.f64_mul_add,
}


def arithmetic_jobs(count):
    random = np.random.default_rng(7)
    a, b = pairs(random, count)
    with np.errstate(all="ignore"):
        # Addends that cancel much of the product, and operands whose quotient or root is nearly a tie.
        noise = patterns(random, count) >> random.integers(6, 64, count, np.uint64)
        cancelling = ((-a * b).view(np.uint64) ^ noise).view(np.float64)
        c = np.where(random.random(count) < 0.5, cancelling, random.permutation(b))
        tied = np.where(np.arange(count) % 4, a, b * c)
        square = np.where(np.arange(count) % 4, np.abs(a), a * a)
    square[-144:] = a[-144:]
    operands = [[a, b], [a, b], [a, b], [tied, b], [square], [a, b, c]]
    return [Job(call, each) for call, each in zip(OPERATIONS, operands, strict=True)]


def by_softfloat(job):
    function = OPERATIONS[job.expression]
    softfloat.set_rounding_mode(softfloat.RoundingMode.NEAR_EVEN)
    columns = [map(softfloat.Float64.from_float, x.tolist()) for x in job.operands]
    return np.array([result.to_float() for result in map(function, *columns)])


@pytest.mark.parametrize("count", [50_000, pytest.param(2_000_000, marks=pytest.mark.soak)])
def test_arithmetic_rounds_as_softfloat_does(count):
    jobs = arithmetic_jobs(count)
    assert_identical(jobs, on_host(jobs), map(by_softfloat, jobs))


@pytest.mark.parametrize("count", [200_000, pytest.param(10**7, marks=pytest.mark.soak)])
def test_sums_at_every_distance_and_with_every_cancellation(count):
    random = np.random.default_rng(9)
    a, b = (patterns(random, count) >> np.uint64(12) for _ in range(2))
    b = np.where(random.random(count) < 0.3, a ^ b >> random.integers(0, 53, count, np.uint64), b)
    # Fields around the limits of the quick path.
    field = random.choice([1, 60, 1020, 2040], count) + random.integers(0, 7, count)
    distance = np.where(
        random.random(count) < 0.4, random.integers(0, 2, count), random.integers(0, 70, count)
    )
    fields = np.array([field, np.maximum(field - distance, 0)]) + 2048 * random.integers(0, 2, (2, count))
    a, b = random.permuted((fields.astype(np.uint64) << np.uint64(52) | [a, b]).view(np.float64), axis=0)
    jobs = [Job("__adddf3(a, b)", [a, b]), Job("__subdf3(a, b)", [a, b])]
    with np.errstate(all="ignore"):
        assert_identical(jobs, on_host(jobs), [a + b, a - b])


def test_sqrt_and_fma_round_as_softfloat_does_on_the_rtl():
    jobs = arithmetic_jobs(512)[-2:]
    assert_identical(jobs, on_rtl(jobs), map(by_softfloat, jobs))


def test_comparisons_and_conversions_agree_with_the_hosts():
    random, count = np.random.default_rng(8), 50_000
    a, b = pairs(random, count)
    single, whole = floats(random, np.float32, count), patterns(random, count)
    halves = np.arange(2**16).astype(np.uint16).view(np.float16)
    with np.errstate(all="ignore"):
        ties = (halves[1:].astype(np.float64) + halves[:-1]) / 2
        ties = np.concatenate([ties, ties * (1 + 2**-23), ties * (1 - 2**-23), ties * (1 + 2**-52), a])
        cases = [
            ("!__eqdf2(a, b)", [a, b], np.int32(a == b)),
            ("__ltdf2(a, b) < 0", [a, b], np.int32(a < b)),
            ("__ltdf2(a, b) <= 0", [a, b], np.int32(a <= b)),
            ("__gtdf2(a, b) > 0", [a, b], np.int32(a > b)),
            ("__gtdf2(a, b) >= 0", [a, b], np.int32(a >= b)),
            ("__unorddf2(a, b)", [a, b], np.int32(np.isnan(a) | np.isnan(b))),
        ]
        for name, x, kind in [
            ("extendsfdf2", single, np.float64), ("truncdfsf2", a, np.float32),
            ("extendhfsf2", halves, np.float32), ("truncdfhf2", ties, np.float16),
            ("truncsfhf2", ties.astype(np.float32), np.float16),
            ("floatsidf", whole.astype(np.int32), np.float64),
            ("floatunsidf", whole.astype(np.uint32), np.float64),
            ("floatdidf", whole.astype(np.int64), np.float64), ("floatundidf", whole, np.float64),
            ("floatdisf", whole.astype(np.int64), np.float32), ("floatundisf", whole, np.float32),
        ]:  # fmt: skip
            cases.append((f"__{name}(a)", [x], x.astype(kind)))
    for name, x, kind in [
        ("fixdfsi", a, np.int32), ("fixunsdfsi", a, np.uint32), ("fixdfdi", a, np.int64),
        ("fixunsdfdi", a, np.uint64), ("fixsfdi", single, np.int64), ("fixunssfdi", single, np.uint64),
    ]:  # fmt: skip
        low, high = np.iinfo(kind).min, np.iinfo(kind).max
        saturated = [high if math.isnan(value) else int(min(max(value, low), high)) for value in x.tolist()]
        cases.append((f"__{name}(a)", [x], np.array(saturated, kind)))
    jobs = [Job(call, operands, expected.dtype.type) for call, operands, expected in cases]
    assert_identical(jobs, on_host(jobs), [case[2] for case in cases])
