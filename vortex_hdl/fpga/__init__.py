"""Takes a GPU to an FPGA. The names in `__all__` are what a board's file needs; submodules are internal."""

from ..rtl.board.memories import BlockRam, Sdram
from .area import Area
from .board import Board

__all__ = ["Area", "BlockRam", "Board", "Sdram"]
