"""An OpenCL kernel, launched as a user's would be: with stacks, barriers and local memory."""

import numpy as np

from .assembly import SOURCES
from .stage import POWER, Failure, Subject

_SIDE, _TILE = 12, 4
_MOST_CYCLES = 10_000_000


def check(subject: Subject) -> str:
    # Small whole numbers make every sum exact, in any order.
    a, b = np.random.default_rng(0).integers(-99, 100, (2, _SIDE, _SIDE)).astype(np.float32)
    c = np.full_like(a, np.nan)
    result = subject.device.launch(
        SOURCES / "product.cl", "product", (_SIDE, _SIDE), (_TILE, _TILE), a, b, c, max_cycles=_MOST_CYCLES
    )
    if wrong := np.count_nonzero(c != a @ b):
        raise Failure(
            f"{wrong} of the {c.size} elements of a matrix product are wrong",
            subject.slower_clock,
            POWER,
            "If it fails in the same way at a slow clock, report it as a bug with this output.",
        )
    return f"a product of {_SIDE} x {_SIDE} matrices in OpenCL C, in {result.cycles:,} cycles"
