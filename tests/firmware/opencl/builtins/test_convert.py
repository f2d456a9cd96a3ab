"""Conversions, against Python's exact integers."""

import math

import numpy as np
import pytest

from .harness import INTEGERS, TYPE_NAMES, elementwise, type_name
from .samples import both_signs, floats, integers, near

ROUNDINGS = {"": math.trunc, "_rtz": math.trunc, "_rte": round, "_rtp": math.ceil, "_rtn": math.floor}


def conversions(target, x, suffix, expected):
    return [
        elementwise(f"convert_{type_name(expected.dtype, width)}{suffix}(a)", [x], expected, width)
        for width in target.widths()
    ]


def saturated(values, kind):
    limits = np.iinfo(kind)
    return np.array([min(max(value, limits.min), limits.max) for value in values], kind)


@pytest.mark.parametrize("saturation", ["", "_sat"])
def test_integers_wrap_or_saturate_whatever_the_rounding(target, random, saturation):
    checks = []
    for source in INTEGERS:
        x = integers(random, source, target.count)
        for kind in INTEGERS:
            expected = saturated(x.tolist(), kind) if saturation else x.astype(kind)
            checks += conversions(target, x, saturation + random.choice(list(ROUNDINGS)), expected)
    target.verify(checks)


def test_floats_round_as_asked_and_saturate(target, random):
    checks = []
    for kind in INTEGERS:
        edges = both_signs([0.5, 1.5, 2.5, np.iinfo(kind).max, np.iinfo(kind).max + 0.5, np.iinfo(kind).min])
        large = integers(random, kind, target.count).astype(np.float32)
        mixed = random.permutation(
            [*floats(random, target.count), *near(random, edges, target.count), *large]
        )
        x = np.concatenate([edges, both_signs([np.inf, np.nan]), mixed])[: target.count]
        for suffix, rounding in ROUNDINGS.items():
            expected = saturated(map(rounding, np.nan_to_num(x).tolist()), kind)
            checks += conversions(target, x, suffix, expected) + conversions(
                target, x, "_sat" + suffix, expected
            )
    target.verify(checks)


def to_float(value, suffix):
    """Searches the floats around `value`, comparing exactly."""
    guess = np.float32(value)
    around = [int(x) for x in [np.nextafter(guess, -np.inf), guess, np.nextafter(guess, np.inf)]]
    below, above = max(x for x in around if x <= value), min(x for x in around if x >= value)
    if suffix in ["", "_rte"]:
        return min(below, above, key=lambda x: (abs(x - value), np.float32(x).view(np.uint32) % 2))
    return {"_rtz": min(below, above, key=abs), "_rtp": above, "_rtn": below}[suffix]


def test_conversions_to_float_round_as_asked(target, random):
    checks = []
    for source in TYPE_NAMES:
        for suffix in ROUNDINGS:
            if source is np.float32:
                x = expected = floats(random, target.count)
            else:
                x = integers(random, source, target.count)
                if x.itemsize >= 4:
                    # Ties, and what rounding twice would take for ties.
                    shift = 8 * x.itemsize - 26
                    x[:6] = [(2**24 + odd << shift) + extra for odd in [1, 3] for extra in [-1, 0, 1]]
                expected = np.array([to_float(value, suffix) for value in x.tolist()], np.float32)
            checks += conversions(target, x, suffix, expected)
    target.verify(checks)
