"""The groups `polybench` and `polybench-large`: our own versions of PolyBench's computations."""

from . import computations as of
from .host import Benchmark

LARGE_SUFFIX = "-large"

#: Each computation, and the side of its matrices: for the RTL, and larger.
_SIZES = {
    "gemm": (of.gemm, 48, 240),
    "2mm": (of.two_mm, 40, 200),
    "3mm": (of.three_mm, 40, 160),
    "syrk": (of.syrk, 48, 240),
    "syr2k": (of.syr2k, 40, 200),
    "atax": (of.atax, 120, 1000),
    "bicg": (of.bicg, 120, 1000),
    "mvt": (of.mvt, 120, 1000),
    "gesummv": (of.gesummv, 120, 1000),
    "gemver": (of.gemver, 120, 1000),
    "covariance": (of.covariance, 56, 280),
    "correlation": (of.correlation, 56, 280),
    "gramschmidt": (of.gramschmidt, 24, 160),
    "jacobi-2d": (of.jacobi_2d, 56, 400),
    "fdtd-2d": (of.fdtd_2d, 56, 400),
}

POLYBENCH = {name: Benchmark(computation, side) for name, (computation, side, _) in _SIZES.items()}
POLYBENCH_LARGE = {
    name + LARGE_SUFFIX: Benchmark(computation, side) for name, (computation, _, side) in _SIZES.items()
}
