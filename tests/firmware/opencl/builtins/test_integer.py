"""The integer functions, against Python's unbounded integers."""

import numpy as np

from .harness import INTEGERS, Check, elementwise, unsigned
from .samples import integers


def wrapped(values, kind):
    return np.array([value % 2**64 for value in values], np.uint64).astype(kind)


def references(kind):
    limits = np.iinfo(kind)
    bits = limits.bits

    def saturated(x):
        return min(max(x, limits.min), limits.max)

    def digits(x):
        return f"{x % 2**bits:0{bits}b}"

    return {
        "abs(a)": lambda a, b, c: abs(a),
        "abs_diff(a, b)": lambda a, b, c: abs(a - b),
        "add_sat(a, b)": lambda a, b, c: saturated(a + b),
        "sub_sat(a, b)": lambda a, b, c: saturated(a - b),
        "hadd(a, b)": lambda a, b, c: (a + b) // 2,
        "rhadd(a, b)": lambda a, b, c: (a + b + 1) // 2,
        "min(a, b)": lambda a, b, c: min(a, b),
        "max(a, b)": lambda a, b, c: max(a, b),
        "clamp(a, min(b, c), max(b, c))": lambda a, b, c: sorted([a, b, c])[1],
        "clz(a)": lambda a, b, c: bits - len(digits(a).lstrip("0")),
        "ctz(a)": lambda a, b, c: bits - len(digits(a).rstrip("0")),
        "popcount(a)": lambda a, b, c: digits(a).count("1"),
        "rotate(a, b)": lambda a, b, c: int(digits(a)[b % bits :] + digits(a)[: b % bits], 2),
        "mul_hi(a, b)": lambda a, b, c: a * b >> bits,
        "mad_hi(a, b, c)": lambda a, b, c: (a * b >> bits) + c,
        "mad_sat(a, b, c)": lambda a, b, c: saturated(a * b + c),
    }


def test_integer_functions_of_every_type(target, random):
    checks = []
    for kind in INTEGERS:
        operands = [integers(random, kind, target.count) for _ in range(3)]
        for call, reference in references(kind).items():
            values = map(reference, *(x.tolist() for x in operands))
            expected = wrapped(values, unsigned(kind) if call.startswith("abs") else kind)
            checks += [elementwise(call, operands, expected, width) for width in target.widths()]
    target.verify(checks)


def test_upsample_24_bit_products_and_the_forms_with_scalars(target, random):
    checks = []
    for kind in INTEGERS:
        a, b, c = (integers(random, kind, target.count) for _ in range(3))
        if a.itemsize < 8:
            low = b.astype(unsigned(kind))
            expected = a.astype(f"{a.dtype.kind}{2 * a.itemsize}") << 8 * a.itemsize | low
            checks += [elementwise("upsample(a, b)", [a, low], expected, width) for width in target.widths()]
        for width in target.vector_widths():
            rows, least, most = a.reshape(-1, width), *np.sort([b[::width, None], c[::width, None]], axis=0)
            checks += [
                Check("min(a, b)", [rows, most], np.minimum(rows, most)),
                Check("max(a, b)", [rows, least], np.maximum(rows, least)),
                Check("clamp(a, b, c)", [rows, least, most], np.clip(rows, least, most)),
            ]
        if a.itemsize == 4:
            a, b = a >> 8, b >> 8
            checks += [elementwise("mul24(a, b)", [a, b], a * b, width) for width in target.widths()]
            checks += [
                elementwise("mad24(a, b, c)", [a, b, c], a * b + c, width) for width in target.widths()
            ]
    target.verify(checks)
