"""The relational functions and shuffles, against numpy."""

import itertools

import numpy as np

from .harness import TYPE_NAMES, Check, elementwise, signed, unsigned
from .samples import FLOAT, SPECIAL_FLOATS, integers, values_of


def test_comparisons_give_1_for_scalars_and_all_ones_for_vectors(target):
    a, b = (np.resize(x.ravel(), 576) for x in np.meshgrid(SPECIAL_FLOATS, SPECIAL_FLOATS))
    truths = {
        "isequal(a, b)": a == b, "isnotequal(a, b)": a != b,
        "isgreater(a, b)": a > b, "isgreaterequal(a, b)": a >= b,
        "isless(a, b)": a < b, "islessequal(a, b)": a <= b, "islessgreater(a, b)": (a < b) | (a > b),
        "isordered(a, b)": ~np.isnan(a) & ~np.isnan(b), "isunordered(a, b)": np.isnan(a) | np.isnan(b),
        "isfinite(a)": np.isfinite(a), "isinf(a)": np.isinf(a), "isnan(a)": np.isnan(a),
        "isnormal(a)": np.isfinite(a) & (np.abs(a) >= FLOAT.tiny), "signbit(a)": np.signbit(a),
    }  # fmt: skip
    target.verify([
        elementwise(call, [a, b], truth * np.int32(1 if width == 1 else -1), width)
        for call, truth in truths.items() for width in [1, *target.vector_widths()]
    ])  # fmt: skip


def test_select_any_and_all_look_at_the_top_bit_but_a_scalar_select_at_every_bit(target, random):
    checks = []
    for kind in TYPE_NAMES:
        a, b, c = (values_of(random, kind, target.count) for _ in range(3))
        for choice in [integers(random, way(kind), target.count) for way in [signed, unsigned]]:
            for width in target.widths():
                chosen = choice != 0 if width == 1 else choice.view(signed(kind)) < 0
                checks.append(elementwise("select(a, b, c)", [a, b, choice], np.where(chosen, b, a), width))
        first, second, mask = (x.view(unsigned(kind)) for x in [a, b, c])
        mixed = (first & ~mask | second & mask).view(kind)
        checks += [elementwise("bitselect(a, b, c)", [a, b, c], mixed, width) for width in target.widths()]
        for width in target.widths() if kind is signed(kind) else []:
            # Mostly of one sign, so that both answers occur at every width.
            rows = np.where((random.random(target.count) < 0.7 / width) == (a < 0), a, ~a).reshape(-1, width)
            checks.append(Check("any(a)", [rows], (rows < 0).any(axis=1, keepdims=True).astype(np.int32)))
            checks.append(Check("all(a)", [~rows], (~rows < 0).all(axis=1, keepdims=True).astype(np.int32)))
    target.verify(checks)


def test_shuffles_use_only_the_low_bits_of_their_mask(target, random):
    checks = []
    for kind, (inputs, outputs) in zip(
        itertools.cycle(TYPE_NAMES), itertools.product([2, 4, 8, 16], repeat=2)
    ):
        a, b = (values_of(random, kind, 16 * inputs).reshape(16, inputs) for _ in range(2))
        mask = integers(random, unsigned(kind), 16 * outputs).reshape(16, outputs)
        for call, pool in [("shuffle(a, c)", a), ("shuffle2(a, b, c)", np.hstack([a, b]))]:
            expected = np.take_along_axis(pool, (mask % pool.shape[1]).astype(int), axis=1)
            checks.append(Check(call, [a, b, mask], expected))
    target.verify(checks)
