"""The inputs of the kernels in OpenCL C, and what numpy says that each must compute."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..runtime.device import Device
from ..runtime.result import Result
from .data import KERNELS, Array, floats, hashes, matrix_product


@dataclass(frozen=True, eq=False)
class Kernel:
    """Its arguments are the inputs, an output that starts as zeros, and the scalars."""

    function: str
    global_size: tuple[int, ...]
    local_size: tuple[int, ...] | None
    inputs: tuple[Array, ...]
    scalars: tuple[int, ...]
    reference: Callable[..., Array]
    #: The kernel in C that does the same work.
    twin: str | None = None

    def run(self, device: Device) -> tuple[Result, bool]:
        """The result, and whether the output is right."""
        expected = self.reference(*self.inputs, *self.scalars)
        output = np.zeros_like(expected)
        arguments = *(array.copy() for array in self.inputs), output, *map(np.uint32, self.scalars)
        source = (KERNELS / "kernels.cl").read_text()
        result = device.launch(source, self.function, self.global_size, self.local_size, *arguments)
        return result, output.tobytes() == expected.tobytes()


def _collatz() -> Array:
    values = np.arange(1, 513, dtype=np.uint32)
    steps = np.zeros_like(values)
    while (going := values != 1).any():
        values = np.where(going, np.where(values % 2, 3 * values + 1, values // 2), values)
        steps += going
    return steps


def _histogram(x: Array, _: int) -> Array:
    return np.bincount(x % 64).astype(np.uint32)


def _total(x: Array, _: int) -> Array:
    return x.sum(dtype=np.uint32, keepdims=True)


def _multiply(function: str, dim: int, local_size: tuple[int, ...] | None, **fields: Any) -> Kernel:
    matrices = floats(dim * dim, 1), floats(dim * dim, 2)
    return Kernel(function, (dim, dim), local_size, matrices, (dim,), matrix_product, **fields)


OPENCL = {
    "cl-vecadd": Kernel(
        "vecadd", (4096,), None, (hashes(4096, 1), hashes(4096, 2)), (), np.add, twin="vecadd"
    ),
    "cl-sgemm32": _multiply("sgemm", 32, None, twin="sgemm32"),
    "cl-sgemm64": _multiply("sgemm", 64, None, twin="sgemm64"),
    "cl-tiled32": _multiply("tiled", 32, (8, 8)),
    "cl-reduction": Kernel("reduction", (512,), (64,), (hashes(8192, 1),), (8192,), _total),
    "cl-histogram": Kernel(
        "histogram", (512,), (64,), (hashes(2048, 1).view(np.uint8),), (8192,), _histogram
    ),
    "cl-collatz": Kernel("collatz", (512,), None, (), (), _collatz),
}
