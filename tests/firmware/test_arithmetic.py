"""The functions that clang calls for what the hardware lacks, against the host's arithmetic."""

import math
import struct

import numpy as np
import pytest

from tests.firmware.running import INPUT, PROGRAMS, loaded, read_array, run_cleanly
from tests.support import DEFAULT, WIDE
from vortex_hdl import Device

THREADS = WIDE.warps * WIDE.threads
COUNT = 32 * THREADS
TYPES = {
    "f16": np.float16, "f32": np.float32, "f64": np.float64,
    "i32": np.int32, "u32": np.uint32, "i64": np.int64, "u64": np.uint64,
}  # fmt: skip


# In explicit mode, lanes that disagree inside a library function must still get their own results.
@pytest.fixture(scope="module", params=[("2.x", "2"), ("2020", "z")], ids=["automatic", "explicit"])
def apply(request):
    api, optimization = request.param
    with loaded("arithmetic.c", WIDE, api=api, optimization=optimization) as device:

        def apply(operation, result_type, a, b=None):
            operands = np.zeros((len(a), 2, 8), np.uint8)
            for column, values in enumerate([a] if b is None else [a, b]):
                operands[:, column, : values.itemsize] = values.copy().view(np.uint8).reshape(len(a), -1)
            header = struct.pack("<24sI4x", operation.encode(), len(a) // THREADS)
            device.write(INPUT, header + operands.tobytes())
            run_cleanly(device)
            return read_array(device, len(a), np.uint64).view(result_type).reshape(len(a), -1)[:, 0]

        yield apply


def patterns(random, count=COUNT):
    """64-bit words of every length, half of them with the long runs of ones and zeros that make ties."""
    noise, first, second, third = random.integers(0, 1 << 64, (4, count), np.uint64)
    one = np.uint64(1)
    runs = (one << first % 64) - (one << second % 64) ^ (third >> 63) << third % 64
    values = np.where(np.arange(count) % 2, noise >> first % 64, runs)
    return np.where(third & 64, values, -values)


def floats(random, dtype, count=COUNT):
    info = np.finfo(dtype)
    fraction = (patterns(random, count) % np.uint64(1 << info.nmant)).astype(np.float64) / (1 << info.nmant)
    bands = [(-3, 3), (-30, 66), (-152, -122), (125, 129), (info.minexp - info.nmant, info.minexp + 4)]
    bands += [(info.maxexp - 3, info.maxexp), (info.minexp, info.maxexp)]
    low, high = np.array(bands)[random.integers(0, len(bands), count)].T
    with np.errstate(all="ignore"):
        values = np.ldexp(1 + fraction, random.integers(low, high)).astype(dtype)
    values[-6:] = [0, 1, np.inf, np.nan, info.smallest_subnormal, info.max]
    return np.where(random.integers(0, 2, count), values, -values)


def pairs(random, count=COUNT):
    a, b = floats(random, np.float64, count), floats(random, np.float64, count)
    near = count // 3
    b[:near] = (a[:near].view(np.uint64) ^ patterns(random, near) >> np.uint64(7)).view(np.float64)
    edges = np.array([0, 1, np.inf, np.nan, 5e-324, 1.7e308])
    edges = np.concatenate([edges, -edges])
    a[-144:], b[-144:] = np.reshape(np.meshgrid(edges, edges), (2, -1))
    return a, b


def assert_same_bits(results, expected):
    unsigned = f"u{expected.itemsize}"
    same = (results.copy().view(unsigned) == expected.view(unsigned)) | np.isnan(results) & np.isnan(expected)
    assert same.all(), f"at {np.flatnonzero(~same)[:5]}: {results[~same][:5]} for {expected[~same][:5]}"


@pytest.mark.parametrize("count", [COUNT, pytest.param(32 * COUNT, marks=pytest.mark.soak)])
@pytest.mark.parametrize("operation", ["add", "subtract", "multiply", "divide"])
def test_double_arithmetic_rounds_as_the_host_does(apply, operation, count):
    a, b = pairs(np.random.default_rng(1), count)
    with np.errstate(all="ignore"):
        assert_same_bits(apply(operation, np.float64, a, b), getattr(np, operation)(a, b))


def test_double_comparisons(apply):
    a, b = (values[-256:] for values in pairs(np.random.default_rng(2)))
    answers = [a < b, a <= b, a == b, a != b, a >= b, a > b, np.isnan(a) | np.isnan(b)]
    expected = sum(answer.astype(int) << bit for bit, answer in enumerate(answers))
    np.testing.assert_array_equal(apply("compare", np.uint32, a, b), expected)


@pytest.mark.parametrize(
    "operation",
    "f64_f32 f64_f16 f32_f64 f32_f16 f16_f32 i32_f64 u32_f64 i64_f64 u64_f64 i64_f32 u64_f32".split(),
)
def test_conversions_to_floating_point(apply, operation):
    source, target = (TYPES[name] for name in operation.split("_"))
    random = np.random.default_rng(3)
    values = floats(random, source, 512) if operation[0] == "f" else patterns(random, 512).astype(source)
    with np.errstate(all="ignore"):
        assert_same_bits(apply(operation, target, values), values.astype(target))


@pytest.mark.parametrize("operation", "f64_i32 f64_u32 f64_i64 f64_u64 f32_i64 f32_u64".split())
def test_conversions_to_integers_truncate_and_saturate(apply, operation):
    source, target = (TYPES[name] for name in operation.split("_"))
    values, limits = floats(np.random.default_rng(4), source, 512), np.iinfo(target)
    expected = [
        limits.max if math.isnan(value) else int(min(max(value, limits.min), limits.max))
        for value in values.tolist()
    ]
    assert apply(operation, target, values).tolist() == expected


def truncated(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


INTEGER_OPERATIONS = {
    "quotient": (np.int64, truncated),
    "remainder": (np.int64, lambda a, b: a - b * truncated(a, b)),
    "unsigned_quotient": (np.uint64, lambda a, b: a // b),
    "unsigned_remainder": (np.uint64, lambda a, b: a % b),
    "product": (np.uint64, lambda a, b: a * b),
    "shift_left": (np.uint64, lambda a, b: a << b % 64),
    "shift_right": (np.uint64, lambda a, b: a >> b % 64),
    "shift_signed": (np.int64, lambda a, b: a >> b % 64),
    "count_ones": (np.uint64, lambda a, _: a.bit_count()),
    "leading_zeros": (np.uint64, lambda a, _: 64 - (a | 1).bit_length()),
}


@pytest.mark.parametrize("count", [COUNT // 2, pytest.param(32 * COUNT, marks=pytest.mark.soak)])
@pytest.mark.parametrize("operation", INTEGER_OPERATIONS)
def test_64_bit_integers(apply, operation, count):
    dtype, reference = INTEGER_OPERATIONS[operation]
    random = np.random.default_rng(5)
    a, b = patterns(random, count).view(dtype), patterns(random, count).view(dtype)
    b[b == 0] = 1
    expected = [reference(x, y) % (1 << 64) for x, y in zip(a.tolist(), b.tolist(), strict=True)]
    assert apply(operation, np.uint64, a, b).tolist() == expected


def test_complex_numbers_and_whole_powers(apply):
    a, b = np.random.default_rng(6).normal(0, 2, (2, 2 * THREADS)).astype(np.float32).view(np.complex64)
    exponents = np.arange(-16, 16, dtype=np.int32)
    np.testing.assert_allclose(apply("complex_quotient", np.complex64, a, b), a / b, rtol=1e-6)
    np.testing.assert_allclose(apply("complex_product", np.complex64, a, b), a * b, rtol=1e-6)
    np.testing.assert_allclose(apply("power", np.float32, a.real, exponents), a.real**exponents, rtol=1e-5)


def test_complex_infinities_stay_infinite_and_huge_quotients_finite(apply):
    inf, nan = np.inf, np.nan

    def each(operation, *cases):
        a, b = (np.resize(np.array(column, np.complex64), THREADS) for column in zip(*cases, strict=True))
        return apply(operation, np.complex64, a, b)[: len(cases)]

    assert np.isinf(each("complex_product", (complex(inf, inf), 1), (complex(nan, inf), 1 + 1j))).all()
    assert np.isinf(each("complex_quotient", (1 + 1j, 0), (complex(inf, inf), 2))).all()
    huge, tiny = 2.0**127 * (1 + 1j), 2.0**-149 * (3 + 1j)
    quotients = each("complex_quotient", (huge, complex(inf, inf)), (huge, huge), (2 * tiny, tiny))
    np.testing.assert_allclose(quotients, [0, 1, 2], atol=1e-6)


@pytest.mark.parametrize("api", ["2.x", "2020"])
def test_64_bit_atomics_work_in_c_even_after_a_run_that_stopped_in_one(api):
    threads = DEFAULT.warps * DEFAULT.threads
    with Device(DEFAULT, max_cycles=1_000_000) as device:
        program = device.load(PROGRAMS / "wide_atomics.c", api=api)
        device.write(program.symbols["locks"], b"\xff" * 256)
        run_cleanly(device)
        total, *seen = read_array(device, 1 + threads, np.uint64).tolist()
    assert [*sorted(seen), total] == [step * 0xFFFFFFFF for step in range(threads + 1)]
