"""The inputs of the kernels in C, and what numpy says that each must compute."""

from typing import Any

import numpy as np

from .data import Array, floats, fma, hashes, matrix_product
from .images import Image


def _convolution(case: Any) -> Array:
    padded, dim = case.x.reshape(case.dim + 2, -1), case.dim
    total = np.zeros((dim, dim), np.float32)
    for row, column in np.ndindex(3, 3):
        total = fma(padded[row : row + dim, column : column + dim], case.y[3 * row + column], total)
    return total


def _fma_chains(case: Any) -> Array:
    chains = [case.x]
    for _ in range(3):
        chains.append(chains[-1] + np.float32(case.beta))
    values = np.array(chains)
    for _ in range(4 * case.iters):
        values = fma(values, case.alpha, case.beta)
    return (values[0] + values[1]) + (values[2] + values[3])


def _product(case: Any) -> Array:
    return matrix_product(case.x, case.y, case.dim)


def _quotients(case: Any) -> Array:
    return np.trunc(case.x.view(np.int32) / case.y).astype(np.int32)


def _blend(case: Any) -> Array:
    return (3 * case.x.astype(np.uint32) + case.y + 2 >> 2).astype(np.uint8)


def _private_array(case: Any) -> Array:
    tables = case.x[:, None] + np.arange(16, dtype=np.uint32)
    for k in range(8):
        tables[np.arange(case.n), case.x >> 4 * k & 15] += k
    total = np.zeros_like(case.x)
    for column in tables.T:
        total = total << 1 ^ column
    return total


def _integer_chain(case: Any) -> Array:
    value = case.x
    for _ in range(case.iters):
        value = value ^ value << 13
        value = (value ^ value >> 17) * np.uint32(2654435761) + np.uint32(1)
    return value


def _pattern(*arguments: Any, **fields: Any) -> Image:
    return Image(*arguments, **fields, source="patterns.c")


_PERMUTATION = np.argsort(hashes(4096, 2), kind="stable").astype(np.uint32)

#: The kernels that Vortex was measured on.
COMPARED = {
    "vecadd": Image("vecadd", lambda c: c.x + c.y, 4096, hashes(4096, 1), hashes(4096, 2)),
    "saxpy": Image(
        "saxpy", lambda c: fma(c.alpha, c.x, c.out), 4096, floats(4096, 1), out=floats(4096, 2), alpha=2.5
    ),
    "sgemm32": Image("sgemm", _product, 1024, floats(1024, 1), floats(1024, 2), dim=32),
    "sgemm64": Image("sgemm", _product, 4096, floats(4096, 1), floats(4096, 2), dim=64),
    "conv3": Image("conv3", _convolution, 4096, floats(66 * 66, 1), floats(9, 2), dim=64),
    "fmachain": Image("fmachain", _fma_chains, 1024, floats(1024, 1), iters=16, alpha=63 / 64, beta=0.25),
    "idiv": Image("idiv", _quotients, 1024, hashes(1024, 1), 1 + (hashes(1024, 2) >> 20)),
    "fdivsqrt": Image("fdivsqrt", lambda c: np.sqrt(c.x / c.y), 1024, floats(1024, 1), floats(1024, 2)),
}

PATTERNS = {
    "strided": _pattern("strided", lambda c: c.x[:: c.dim] + 1, 2048, hashes(16384, 1), dim=8),
    "transpose": _pattern("transpose", lambda c: c.x.reshape(c.dim, -1).T, 4096, hashes(4096, 1), dim=64),
    "gather": _pattern("gather", lambda c: c.x[c.y], 4096, hashes(16384, 1), hashes(4096, 2) >> 18),
    "scatter": _pattern("scatter", lambda c: c.x[np.argsort(c.y)], 4096, hashes(4096, 1), _PERMUTATION),
    "bytes": _pattern("bytes", _blend, 8192, hashes(2048, 1).view(np.uint8), hashes(2048, 2).view(np.uint8)),
    "private": _pattern("private_array", _private_array, 1024, hashes(1024, 1)),
    "intchain": _pattern("integer_chain", _integer_chain, 1024, hashes(1024, 1), iters=16),
}
