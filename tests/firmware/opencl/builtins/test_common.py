"""The common and geometric functions, against numpy in double precision."""

import numpy as np

from .harness import Check, elementwise
from .math_table import ulps
from .samples import floats


def close(got, exact):
    return np.isclose(got, exact, rtol=2**-21, atol=2**-20)


def test_common_functions_with_vectors_and_with_scalars(target, random):
    def hermite(t):
        return t * t * (3 - 2 * t)

    references = {
        "min(a, b)": lambda a, b, c: np.minimum(a, b),
        "max(a, b)": lambda a, b, c: np.maximum(a, b),
        "clamp(a, b, c)": np.clip,
        "mix(a, a * a, c)": lambda a, b, c: a * (1 - c) + a * a * c,
        "step(b, a)": lambda a, b, c: np.heaviside(a - b, 1),
        "smoothstep(b, c, a)": lambda a, b, c: hermite(np.clip((a - b) / (c - b), 0, 1)),
    }
    a, b, c = (random.uniform(*span, target.count).astype(np.float32) for span in [(-1, 1), (-1, 0), (0, 1)])
    a[0] = b[0]
    checks = []
    for call, reference in references.items():
        for width in target.vector_widths():
            for columns in [width, 1]:
                operands = [a.reshape(-1, width), *(x.reshape(-1, width)[:, :columns] for x in [b, c])]
                checks.append(Check(call, operands, reference(*(x.astype(float) for x in operands)), close))
    x = floats(random, target.count)
    sign = np.where(x == 0, x, np.nan_to_num(np.sign(x)))
    target.verify(checks + [elementwise("sign(a)", [x], sign, width) for width in target.widths()])


def norm(p):
    return np.linalg.norm(p.astype(np.float64), axis=1, keepdims=True)


def within(limit):
    return lambda got, exact: ulps(got, exact) <= limit


def test_geometric_functions_neither_overflow_nor_underflow(target, random):
    checks = []
    for width in [1, 2, 3, 4]:
        p, q = random.uniform(-1, 1, (2, target.count, width)).astype(np.float32)
        scale = np.exp2(random.integers(-135, 127, (target.count, 1))).astype(np.float32)
        far, other = p * scale, q * scale
        wide = p.astype(np.float64)
        checks += [
            Check("dot(a, b)", [p, q], (wide * q).sum(axis=1, keepdims=True), close),
            Check("length(a)", [far], norm(far), within(3)),
            Check("distance(a, b)", [far, other], norm(far - other.astype(np.float64)), within(4)),
            Check("normalize(a)", [far], far / norm(far), within(2 + width)),
            Check("fast_length(a)", [p], norm(p), close),
            Check("fast_distance(a, b)", [p, q], norm(wide - q), close),
            Check("fast_normalize(a)", [p], p / norm(p), close),
        ]
        if width >= 3:
            cross = np.pad(np.cross(wide[:, :3], q[:, :3]), [(0, 0), (0, width - 3)])
            checks += [
                Check("cross(a, b)", [p, q], cross, close),
                Check("cross(a, b)", [p, p], np.zeros_like(p)),
            ]

    inf, nan = np.inf, np.nan
    special = np.array([[0, -0.0], [-inf, 5], [inf, -inf], [nan, 1], [inf, nan]], np.float32)
    normalized = np.array([[0, -0.0], [-1, 0], [0.5**0.5, -(0.5**0.5)], [nan, nan], [nan, nan]])
    checks += [
        Check("normalize(a)", [special], normalized, within(1)),
        Check("fast_normalize(a)", [special[:1]], special[:1]),
        Check("length(a)", [special], norm(special), within(0)),
    ]
    target.verify(checks)
