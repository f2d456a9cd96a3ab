"""A GPU on an FPGA board, reached over a serial port or through a bridge of LiteX."""

from .backend import BoardBackend
from .ports import open_link

__all__ = ["BoardBackend", "open_link"]
