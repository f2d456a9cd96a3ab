"""Loading and storing halves, against numpy's float16."""

import numpy as np

from .harness import elementwise, on_host, type_name, verify
from .samples import SPECIAL_FLOATS, any_floats, both_signs, near

EVERY_HALF = np.arange(2**16).astype(np.uint16)
SUFFIXES = ["", "_rte", "_rtz", "_rtp", "_rtn"]


def digits(width):
    return width if width > 1 else ""


def load(bits, width, form="vload"):
    expression = f"{form}_half{digits(width)}(0, (half *)&a)"
    return elementwise(expression, [bits], bits.view(np.float16).astype(np.float32), width)


def store(x, suffix, width, form="vstore"):
    with np.errstate(all="ignore"):
        nearest = x.astype(np.float16)
        down = np.where(nearest > x, np.nextafter(nearest, np.float16("-inf")), nearest)
        up = np.where(nearest < x, np.nextafter(nearest, np.float16("inf")), nearest)
    expected = {"_rtz": np.where(x < 0, up, down), "_rtp": up, "_rtn": down}.get(suffix, nearest)
    call = f"{form}_half{digits(width)}{suffix}(a, 0, (half *)&bits)"
    expression = f"({{ {type_name(np.uint16, width)} bits; {call}; bits; }})"
    return elementwise(expression, [x], expected.view(np.uint16), width)


def awkward_floats(random, count):
    halves = EVERY_HALF[:0x7C00].view(np.float16).astype(np.float32)
    ties = (halves[1:] + halves[:-1]) / 2
    edges = both_signs([2**-25, 2**-24, 2**-14, 65504, 65520, 65536])
    mixed = [
        near(random, both_signs([*halves, *ties]), count),
        near(random, edges, count),
        any_floats(random, count),
    ]
    return np.concatenate([SPECIAL_FLOATS, edges, random.permutation(np.concatenate(mixed))])[:count]


def test_every_half_loads_and_a_dense_sweep_of_floats_rounds_as_asked(random):
    x = awkward_floats(random, 500_000)
    verify(on_host, [load(EVERY_HALF, 1), *(store(x, suffix, 1) for suffix in SUFFIXES)])


def test_every_form_converts(target, random):
    x = awkward_floats(random, target.count)
    bits = np.concatenate([np.uint16([0, 1, 0x8000, 0x7C00, 0xFC00, 0x7E00]), random.choice(EVERY_HALF, 90)])
    checks = [load(bits, 1), *(store(x, suffix, 1) for suffix in SUFFIXES)]
    for alignment in ["", "a"]:
        checks += [load(bits, width, "vload" + alignment) for width in target.vector_widths()]
        for suffix in SUFFIXES:
            checks += [store(x, suffix, width, "vstore" + alignment) for width in target.vector_widths()]
    target.verify(checks)
