"""How many instructions the math functions and software arithmetic take."""

from pathlib import Path

import numpy as np
import pytest

from vortex_hdl import Device

from .harness import type_name

SOURCE = Path(__file__).with_name("instruction_counts.cl").read_text()
LIMITS = {
    np.float32: {"exp(x)": 26, "log(x)": 33, "tanh(x)": 26, "sin(x)": 35, "rsqrt(x)": 3},
    np.float64: {
        "x+y": 85, "x*y": 90, "x/y": 170, "sqrt(x)": 190, "fma(x,y,x)": 400, "exp(x)": 500, "log(x)": 550,
        "sin(x)": 600, "pow(x,y)": 1200,
    },
    np.float16: {"x+y": 90},
}  # fmt: skip


@pytest.mark.parametrize("kind", LIMITS)
def test_each_operation_stays_within_its_instructions(random, kind):
    """With `-s`, prints the counts, for the manual."""
    x, y = random.uniform(0.01, 10, (2, 4096)).astype(kind)
    with Device(backend="model") as device:

        def instructions(expression):
            options = f"-DREAL={type_name(kind)} -DEXPRESSION={expression}"
            result = device.launch(SOURCE, "apply", x.shape, None, x, y, np.zeros_like(x), options=options)
            # Counting a warp's instructions charges for divergence too.
            return result.warp_instructions / (len(x) / device.config.threads)

        overhead = instructions("x")
        counts = {expression: round(instructions(expression) - overhead) for expression in LIMITS[kind]}
    print(counts)
    assert all(0 < counts[expression] <= limit for expression, limit in LIMITS[kind].items()), counts
