"""The inputs of the kernels in `apps.cl`, and what numpy says that each must compute."""

from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..runtime.device import Device
from ..runtime.result import Result
from .data import KERNELS, Array


class _Case(NamedTuple):
    global_size: int | tuple[int, ...]
    local_size: int | tuple[int, ...]
    #: The kernel takes the inputs, an output that starts as zeros, and the scalars.
    inputs: list[Array]
    scalars: list[int]
    expected: Array


@dataclass(frozen=True)
class App:
    function: str
    #: Multiplies the sides of the matrices and the number of bodies. Other inputs grow by its square.
    scale: int = 1

    def run(self, device: Device) -> tuple[Result, bool]:
        """The result, and whether the output is right. Floats may differ by the order of their sums."""
        case = _cases(self.scale)[self.function]
        exact = np.issubdtype(case.expected.dtype, np.integer)
        output = np.zeros(case.expected.shape, np.int32 if exact else np.float32)
        arguments: list[Any] = [*(array.copy() for array in case.inputs), output, *case.scalars]
        source = (KERNELS / "apps.cl").read_text()
        result = device.launch(source, self.function, case.global_size, case.local_size, *arguments)
        if exact:
            return result, np.array_equal(output, case.expected)
        return result, np.allclose(output, case.expected, rtol=1e-4, atol=1e-3)


@cache
def _cases(scale: int) -> dict[str, _Case]:
    side, width, count, rows = 64 * scale, 128 * scale, 256 * scale, 1024 * scale**2
    random = np.random.default_rng(1)
    a, b = random.random((2, side, side), np.float32)
    numbers = random.integers(-99, 99, (rows // 32, 256), np.int32)
    half = numbers[: rows // 64]
    pixels = random.normal(128, 40, 16 * rows).clip(0, 255).astype(np.uint8)

    starts = np.r_[0, random.integers(4, 28, rows).cumsum()].astype(np.int32)
    columns = random.integers(0, rows, starts[-1], np.int32)
    values, x = random.random(starts[-1], np.float32), random.random(rows, np.float32)
    product = np.add.reduceat(values * x[columns], starts[:-1])

    grid, warmed = random.random((width, width), np.float32), np.zeros((width, width))
    around = grid[:-2, 1:-1] + grid[2:, 1:-1] + grid[1:-1, :-2] + grid[1:-1, 2:]
    warmed[1:-1, 1:-1] = grid[1:-1, 1:-1] / 2 + around / 8

    bodies = random.random((count, 4), np.float32)
    apart = (bodies[None] - bodies[:, None]) * [1, 1, 1, 0]
    pull = (apart * (bodies[:, 3] * ((apart * apart).sum(2) + 0.25) ** -1.5)[..., None]).sum(1)

    levels = random.normal(0, 2, 4 * rows - 96).astype(np.float32)
    return {
        "matmul": _Case((side, side), (16, 16), [a, b], [side], a @ b),
        "reduce": _Case(8 * rows, 256, [numbers], [], numbers.sum(1)),
        "scan": _Case(4 * rows, 256, [half], [], half.cumsum(1)),
        "histogram": _Case(rows, 256, [pixels], [pixels.size], np.bincount(pixels, minlength=256)),
        "spmv": _Case(rows, 256, [starts, columns, values, x], [], product),
        "heat": _Case((width, width), (16, 16), [grid], [width], warmed),
        "bodies": _Case(count, 256, [bodies], [count], pull),
        "activate": _Case(4 * rows, 256, [levels], [levels.size], levels * np.tanh(np.log1p(np.exp(levels)))),
    }


APPS = {
    name: App(name)
    for name in ("matmul", "reduce", "scan", "histogram", "spmv", "heat", "bodies", "activate")
}
