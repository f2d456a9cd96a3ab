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
    # The ESP32's GPIO 0, which would start its boot loader if it were low.
    high_pins=("L2",),
    programmer=("--board", "ulx3s"),
)
