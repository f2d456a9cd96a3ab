"""Atomics under contention: what the work-items saw must chain from a word's first value to its last."""

import itertools
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from tests.support import MULTICORE
from vortex_hdl import Device

from .harness import type_name
from .samples import integers

SOURCE = Path(__file__).with_name("atomics.cl").read_text()
WORDS, ITEMS = 12, 20
OPERATIONS = [
    np.add, np.subtract, np.minimum, np.maximum, np.bitwise_and, np.bitwise_or, np.bitwise_xor,
    lambda seen, value: value, np.bitwise_xor, lambda seen, value: seen + 1, lambda seen, value: seen - 1,
]  # fmt: skip


def assert_chains(device, kernel, first, values, words):
    data = np.concatenate([first, np.zeros(WORDS * ITEMS, first.dtype)])
    device.launch(SOURCE, kernel, (ITEMS,), (ITEMS,), data, values, options="-cl-std=CL3.0")
    for word in words:
        seen = data[WORDS:].reshape(WORDS, ITEMS)[word]
        written = OPERATIONS[word](seen, values)
        assert Counter([first[word], *written]) == Counter([*seen, data[word]]), f"word {word}"


@pytest.mark.parametrize("space", ["global", "local"])
@pytest.mark.parametrize(
    ("form", "kind"),
    [
        *itertools.product(["atomic", "atom", "explicit"], [np.int32, np.uint32]),
        *itertools.product(["atom", "explicit"], [np.int64, np.uint64]),
    ],
)
def test_integer_atomics_lose_no_update(device, random, form, space, kind):
    first = np.append(integers(random, kind, WORDS - 1), kind(0))
    kernel = f"{form}_{space}_{type_name(kind)}"
    assert_chains(device, kernel, first, integers(random, kind, ITEMS), range(len(OPERATIONS)))


def test_float_atomics_lose_no_update(device, random):
    first, values = (random.normal(size=count).astype(np.float32) for count in [WORDS, ITEMS])
    assert_chains(device, "floats", first, values, [0, 1, 2, 3, 7])


def test_64_bit_atomics_are_whole_across_cores():
    counter, seen = np.zeros(1, np.uint64), np.zeros(96, np.uint64)
    with Device(MULTICORE) as device:
        device.launch(SOURCE, "tickets", seen.shape, (4,), counter, seen, options="-cl-std=CL3.0")
    assert [*sorted(seen), *counter] == [step * 0xFFFFFFFF for step in range(len(seen) + 1)]
