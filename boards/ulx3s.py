"""Radiona's ULX3S with an ECP5-85F and 32 MiB of SDRAM. The link is its USB port US1."""

from amaranth_boards.ulx3s import ULX3S_85F_Platform

from vortex_hdl import Config
from vortex_hdl.fpga import Board, Sdram

board = Board(
    platform=ULX3S_85F_Platform,
    config=Config.preset("ulx3s"),
    clock_mhz=65,
    memory=Sdram(),
    baud=3_000_000,
    # The ESP32 would start its boot loader if its GPIO 0 were low. That is L2, or F1 from revision 3.1.6.
    # The other of the two is its enable, or from 3.1.6 its GPIO 22, and either may be high.
    high_pins=("L2", "F1"),
    programmer=("--board", "ulx3s"),
)
