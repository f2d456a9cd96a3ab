"""Single-precision floating point: the pipelined lane, and the iterative divider and square root."""

from .divide import FloatDivider
from .lane import FpuLane
from .square_root import SquareRoot

__all__ = ["FloatDivider", "FpuLane", "SquareRoot"]
