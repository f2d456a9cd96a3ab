"""The benchmarks' inputs, as `bench/kernels/kernels.c` defines them, and arithmetic for their references."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

KERNELS = Path(__file__).with_name("kernels")

Array = NDArray[Any]


def hashes(count: int, stream: int) -> Array:
    x = (np.arange(count, dtype=np.uint32) + np.uint32(1 + 65536 * stream)) * np.uint32(2654435761)
    x = (x ^ x >> 15) * np.uint32(2246822519)
    return x ^ x >> 13


def floats(count: int, stream: int) -> Array:
    return (1 + (hashes(count, stream) >> 22)).astype(np.float32) / np.float32(256)


def fma(a: Any, b: Any, c: Any) -> Array:
    """Rounds once, provided that a double holds the exact result, as it does for these inputs."""
    return (np.asarray(a, np.float64) * b + c).astype(np.float32)


def matrix_product(a: Array, b: Array, dim: int) -> Array:
    a, b = a.reshape(dim, dim), b.reshape(dim, dim)
    product = np.zeros((dim, dim), np.float32)
    for k in range(dim):
        product = fma(a[:, k, None], b[k], product)
    return product.ravel()
