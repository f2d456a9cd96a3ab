"""A GPU on an FPGA board, reached over a serial port."""

from .backend import BoardBackend

__all__ = ["BoardBackend"]
