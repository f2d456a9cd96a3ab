"""Terasic's DE10-Nano, as a Quartus project. The link is a 3.3 V serial adapter on Arduino pins 0 and 1."""

from amaranth_boards.de10_nano import DE10NanoPlatform

from vortex_hdl import Config
from vortex_hdl.fpga import BlockRam, Board

board = Board(
    platform=DE10NanoPlatform,
    # Yosys spends 16 block RAMs on each bank of the data cache and of local memory.
    config=Config.preset("ulx3s").replace(issue_width=1, dcache_bytes=8192, memory_banks=2),
    clock_mhz=50,
    memory=BlockRam(384 * 1024),
)
