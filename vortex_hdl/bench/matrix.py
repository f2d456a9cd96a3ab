"""The products that measure the matrix unit."""

from dataclasses import dataclass

import numpy as np

from ..runtime.device import Device
from ..runtime.result import Result
from .data import KERNELS

#: The side of the block that a group computes, and the items in a group.
_BLOCK, _GROUP = 32, 64


@dataclass(frozen=True)
class Product:
    floats: bool
    size: int = 128

    def run(self, device: Device) -> tuple[Result, bool]:
        """The result, and whether the output is right. Floats may differ by the rounding of their sums."""
        random, shape, blocks = np.random.default_rng(1), (self.size, self.size), self.size // _BLOCK
        if self.floats:
            a, b = random.normal(size=(2, *shape)).astype(np.float16)
            c, options = np.zeros(shape, np.float32), "-DINPUT=half -DSUM=float"
        else:
            a, b = random.integers(-128, 128, (2, *shape), np.int8)
            c, options = np.zeros(shape, np.int32), "-DINPUT=char -DSUM=int"
        arguments = a.view(np.uint32), b.view(np.uint32), c
        source, options = KERNELS / "matrix.cl", f"{options} -DSIZE={self.size}"
        result = device.launch(source, "gemm", (blocks * _GROUP, blocks), None, *arguments, options=options)
        return result, np.allclose(c, a.astype(float) @ b.astype(float).T, rtol=0, atol=1e-4)


MATRIX = {"hgemm128": Product(floats=True), "igemm128": Product(floats=False)}
