"""Seeded operands: the awkward values of a type, then random ones."""

import numpy as np

FLOAT = np.finfo(np.float32)


def both_signs(values):
    values = np.array(values, np.float32)
    return np.concatenate([values, -values])


SPECIAL_FLOATS = np.append(
    both_signs([0, FLOAT.smallest_subnormal, FLOAT.tiny, 0.5, 1, 2, 2.5, 3, 2**24, FLOAT.max, np.inf]),
    np.float32("nan"),
)


def any_floats(random, count):
    """Every bit pattern is as likely, but that NaNs are quiet."""
    values = random.integers(0, 2**32, count, np.uint32).view(np.float32)
    return np.where(np.isnan(values), np.float32("nan"), values)


def near(random, centres, count):
    """Floats within a few ulps, or a few thousand, of one of `centres`."""
    chosen = random.choice(np.array(centres, np.float32), count)
    steps = (random.normal(size=count) * 2.0 ** random.integers(0, 12, count)).astype(np.int32)
    values = (chosen.view(np.int32) + steps).view(np.float32)
    return np.where(np.isnan(values), chosen, values)


def floats(random, count):
    ordinary = random.normal(scale=10, size=count).astype(np.float32)
    return np.choose(
        random.integers(0, 3, count),
        [ordinary, any_floats(random, count), random.choice(SPECIAL_FLOATS, count)],
    )


def integers(random, kind, count):
    limits = np.iinfo(kind)
    edges = np.array(
        [0, 1, 2, limits.max, limits.max - 1, limits.min, limits.min + 1, limits.max // 2 + 1], kind
    )
    wide = random.integers(limits.min, limits.max, count, kind, endpoint=True)
    narrow = wide >> random.integers(0, limits.bits, count).astype(kind)
    return np.choose(random.integers(0, 3, count), [wide, narrow, random.choice(edges, count)])


def values_of(random, kind, count):
    return floats(random, count) if kind is np.float32 else integers(random, kind, count)
