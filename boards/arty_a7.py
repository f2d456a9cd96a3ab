"""Digilent's Arty A7-100T, as a Vivado project. Its DDR3 is not used. The link is its USB port."""

from amaranth_boards.arty_a7 import ArtyA7_100Platform

from vortex_hdl import Config
from vortex_hdl.fpga import BlockRam, Board

board = Board(
    platform=ArtyA7_100Platform,
    config=Config.preset("ulx3s").replace(
        issue_width=1, dcache_bytes=8192, dcache_ways=2, local_memory_bytes=8192, memory_banks=4
    ),
    clock_mhz=60,
    memory=BlockRam(384 * 1024),
    baud=3_000_000,
)
